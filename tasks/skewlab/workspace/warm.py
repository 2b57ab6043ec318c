"""Importing the libraries once for a whole run.

A stage needs one to three seconds of imports, which is most of a small study. `skewlab run` starts a
process that does them once, and each stage's command asks it for a fork. Only other
people's libraries are kept: skewlab's own code is read afresh for every stage, as under plain `dvc repro`.
`skewlab airflow` keeps one such process for all its runs.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

ADDRESS = "SKEWLAB_WARM_SOCKET"
# In the order in which stages need them, one group between requests. Not TensorFlow, which cannot be forked.
LIBRARIES = [
    "pydantic.main ruamel.yaml filelock joblib pandas pyarrow.parquet fsspec charset_normalizer",
    "great_expectations great_expectations.render.view scipy.sparse.csgraph",
    "sklearn.linear_model sklearn.impute sklearn.feature_extraction.text imblearn.over_sampling",
]


@contextmanager
def warm_libraries() -> Iterator[dict[str, str]]:
    """Yields the environment variable that sends stages to the warm process."""
    # Socket paths are limited to about 100 bytes, so this avoids TMPDIR. Only its owner can enter the folder.
    with TemporaryDirectory(prefix="skewlab-", dir="/tmp") as folder:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address := f"{folder}/socket")
            listener.listen()
            command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
            server = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[listener.fileno()])
        try:
            yield {ADDRESS: address}
        finally:
            server.kill()
            server.wait()


def delegate(name: str) -> int | None:
    """Have the warm process run a stage on this process's terminal. The stage ends if this process does.

    Returns the exit status, or None if there is no warm process to take the stage.
    """
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS])
            connection.recv(1)[0]
        except (KeyError, OSError, IndexError):
            return None
        socket.send_fds(connection, [b"\n"], [1, 2])
        request = [name, str(Path.cwd()), dict(os.environ), sys.path]
        connection.sendall(json.dumps(request).encode() + b"\n")
        status = connection.recv(1)
    if not status:
        print(
            f"error: {name} was killed. If memory ran out, run again with SKEWLAB_CORES=1.", file=sys.stderr
        )
    return status[0] if status else 1


def _serve(listener: socket.socket) -> NoReturn:
    from skewlab.base.processes import die_with_parent
    from skewlab.base.validating import quiet_great_expectations

    die_with_parent()
    quiet_great_expectations()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()
    waiting, installed = list(LIBRARIES), _installed()
    while True:
        for library in waiting.pop(0).split() if waiting else ():
            importlib.import_module(library)
        gc.freeze()
        if select.select([listener], [], [], 0.3 if waiting else None)[0]:
            with listener.accept()[0] as connection:
                if _installed() != installed:
                    sys.exit()  # what it has imported may be the old version
                if os.fork() == 0:
                    listener.close()
                    _run(connection)


def _installed() -> set[Path]:
    return set(Path(sysconfig.get_path("purelib")).glob("*.dist-info"))


def _run(connection: socket.socket) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        gc.enable()
        connection.sendall(b"\n")
        for target, descriptor in enumerate(socket.recv_fds(connection, 1, 2)[1], 1):
            os.dup2(descriptor, target)
        name, folder, environment, sys.path[:] = json.loads(connection.makefile("rb").readline())
        os.chdir(folder)
        os.environ.update(environment)

        def end_with_caller() -> None:
            with suppress(OSError):
                connection.recv(1)
            os._exit(1)

        threading.Thread(target=end_with_caller, daemon=True).start()
        for module in [module for module in sys.modules if module.partition(".")[0] == "skewlab"]:
            del sys.modules[module]
        importlib.import_module("skewlab.__main__").stage(name)
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            connection.sendall(bytes([status]))
        os._exit(status)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
