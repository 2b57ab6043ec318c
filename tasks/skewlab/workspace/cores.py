"""Sharing the machine's cores among stages that run side by side.

A core is a locked file, so a killed stage gives its cores back. A stage waits for one core, and each
worker that it forks waits for another before it takes any work. A stage that is left alone thus grows
to the whole machine, which a fixed share would not allow.
"""

import fcntl
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from skewlab.base.processes import cores

LOCKS = "SKEWLAB_CORE_LOCKS"


class SharedCores:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.cores = [folder / str(number) for number in range(cores())]
        self.stage = os.getpid()
        self.is_worker = False

    def join(self) -> None:
        """Wait for a core, and hold this process and its forks to the rule until they end."""
        self.core, self.descriptor = self._wait_for_any(self.cores)
        os.register_at_fork(after_in_child=self._admit_worker)
        sys.meta_path.insert(0, self)

    def _admit_worker(self) -> None:
        if self.is_worker:  # a worker's own forks run on its core
            return
        self.is_worker = True
        # The stage is idle while its workers run, so one of them stands in for it on its core.
        self._wait_for_any([self.core.with_suffix(".stand-in"), *self.cores])

    def find_spec(self, name: str, *_: object) -> None:
        """TensorFlow's threads cannot wait one by one, so their cores are taken when it is imported."""
        if name == "tensorflow" and not self.is_worker:
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
            if os.environ.get("TF_NUM_INTRAOP_THREADS") != "1":
                # Letting go first and locking in order, two such stages cannot block each other.
                os.close(self.descriptor)
                for core in self.cores:
                    fcntl.flock(_open(core), fcntl.LOCK_EX)

    def _wait_for_any(self, paths: Sequence[Path]) -> tuple[Path, int]:
        while self.stage in (os.getpid(), os.getppid()):
            for path in paths:
                descriptor = _open(path)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    os.close(descriptor)
                else:
                    return path, descriptor
            time.sleep(0.02)
        os._exit(1)  # the stage died while this worker waited


def _open(path: Path) -> int:
    return os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
