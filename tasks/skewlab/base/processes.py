"""Worker processes that use the machine's cores and never outlive their parent."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from skewlab.base.errors import SkewlabError

Item = TypeVar("Item")
Result = TypeVar("Result")

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

_work: Callable[[Any], Any]


def cores() -> int:
    """How many cores a stage may use: `SKEWLAB_CORES`, or all that this process is allowed."""
    if given := os.environ.get("SKEWLAB_CORES"):
        if not given.isdigit() or not int(given):
            raise SkewlabError(f"SKEWLAB_CORES is {given!r}: set it to a whole number above 0.")
        return int(given)
    from joblib import cpu_count

    return int(cpu_count())


def own_cores() -> int:
    """For one job's threads: all the cores, unless it is one of several workers."""
    return 1 if multiprocessing.parent_process() else cores()


def die_with_parent() -> None:
    """End this process soon after its parent ends, so that no orphan writes beside a retry."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, int(value), 0, 0, 0)


def end_with_parent() -> None:
    """`die_with_parent` for another program, as its `preexec_fn`."""
    prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it otherwise."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def progress(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """Pass `items` through, with a bar on a terminal and a line every ten seconds in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        # No refresh thread: workers are forked while the bar is up.
        yield from track(items, what, total, auto_refresh=False, console=Console(stderr=True), transient=True)
        return
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - shown > 10:
            print(f"{what}: {done} of {total}", file=sys.stderr, flush=True)
            shown = time.monotonic()
        yield item


def _call(item: Any) -> Any:
    return _work(item)


def run_all(work: Callable[[Item], Result], items: Sequence[Item], what: str) -> list[Result]:
    """`work` on each item, in order. Workers are forked, so they share the data and the imports.

    Each uses one thread, which makes the results the same on any number of cores.
    """
    from threadpoolctl import threadpool_limits

    global _work
    workers = min(cores(), len(items))
    with threadpool_limits(1):
        # TensorFlow's runtime does not survive a fork.
        if workers <= 1 or "tensorflow" in sys.modules:
            return list(progress(map(work, items), len(items), what))
        _work = work
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), die_with_parent)
        try:
            return list(progress(pool.map(_call, items), len(items), what))
        except BrokenProcessPool:
            raise SkewlabError(
                f"{what}: a worker was killed. If memory ran out, run again with SKEWLAB_CORES=1."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)
