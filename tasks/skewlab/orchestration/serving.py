"""Starting Airflow's processes, and stopping every one of them.

`airflow standalone` is not used, since its log servers listen on every interface.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import psutil
import requests
from filelock import FileLock, Timeout

from skewlab.base.errors import SkewlabError
from skewlab.base.files import write_text
from skewlab.base.processes import PR_SET_CHILD_SUBREAPER, end_with_parent, prctl
from skewlab.orchestration.configuring import HOST, USER, Setup
from skewlab.workspace.warm import warm_libraries

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Components:
    """Airflow commands that run as children of this process, each with a log file."""

    def __init__(self, home: Path, environment: dict[str, str]) -> None:
        self.home, self.environment = home, environment
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, *arguments: str) -> None:
        with (self.home / f"{name}.log").open("wb") as log:
            self.running[name] = subprocess.Popen(
                [sys.executable, "-P", "-m", "airflow", *arguments],
                cwd=self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches this process alone, which stops the rest
                preexec_fn=end_with_parent,
            )

    def complete(self, name: str, *arguments: str) -> None:
        self.start(name, *arguments)
        if self.running.pop(name).wait():
            raise self._failure(name)

    def watch(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            for name, process in self.running.items():
                if process.poll() is not None:
                    raise self._failure(name)
            # DVC takes a dead process that nobody has waited for as still holding its locks.
            with suppress(ChildProcessError):
                while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                    if any(ended.si_pid == process.pid for process in self.running.values()):
                        break
                    os.waitpid(ended.si_pid, 0)
            time.sleep(0.5)

    def _failure(self, name: str) -> SkewlabError:
        log = self.home / f"{name}.log"
        lines = log.read_text("utf-8", "replace").strip().splitlines()
        cause = next((line for line in reversed(lines) if "error" in line.lower()), "")
        return SkewlabError(f"Airflow's {name} stopped. {cause.strip()[:300]}\nIts log is {log}")


def serve(setup: Setup) -> None:
    """Runs until Ctrl-C."""
    if not (setup.workspace.root / "dags" / "studies.py").exists():
        raise SkewlabError("dags/studies.py is missing. Restore it with `git restore dags`.")
    setup.workspace.link_code()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(_alone(setup))
        setup.write_files()
        stack.enter_context(_leaving_nothing())
        environment = setup.environment() | stack.enter_context(warm_libraries())
        components = Components(setup.home, environment)
        if setup.worker:
            name = f"skewlab-{os.getpid()}@%h"
            components.start("worker", "celery", "worker", "--skip-serve-logs", "--celery-hostname", name)
            print(f"A worker for {setup.url} is starting. Logs: {setup.home}", flush=True)
        else:
            _start_server(setup, components)
        print("Ctrl-C stops it.", flush=True)
        components.watch()


def _start_server(setup: Setup, components: Components) -> None:
    try:
        socket.create_server((HOST, setup.port)).close()
    except OSError as error:
        raise SkewlabError(
            f"Cannot listen on port {setup.port} ({os.strerror(error.errno or 0)}). Choose another with --port."
        ) from None
    print("Starting Airflow...", flush=True)
    password = setup.password()
    migrated = setup.home / f"migrated-{version('apache-airflow')}"
    if setup.database or not (migrated.exists() and (setup.home / "airflow.db").exists()):
        components.complete("database", "db", "migrate")
        if not setup.database:
            write_text(migrated, "")
    components.start("api-server", "api-server")
    components.start("dag-processor", "dag-processor")
    components.start("scheduler", "scheduler", "--skip-serve-logs")
    components.watch(until=lambda: _is_healthy(setup.url))
    print(f"Airflow is ready at {setup.url}\nUser: {USER}\nPassword: {password}\nLogs: {setup.home}")


def _is_healthy(url: str) -> bool:
    with requests.Session() as session, suppress(requests.RequestException, KeyError):
        session.trust_env = False
        health = session.get(f"{url}/api/v2/monitor/health", timeout=10).json()
        return all(health[part]["status"] == "healthy" for part in ("scheduler", "dag_processor"))
    return False


@contextmanager
def _alone(setup: Setup) -> Iterator[None]:
    setup.home.mkdir(parents=True, exist_ok=True)
    setup.home.chmod(0o700)  # it holds the password and the keys
    try:
        lock = FileLock(setup.home / "running.lock").acquire(blocking=False)
    except Timeout:
        raise SkewlabError(
            "Airflow is already running for this workspace. Use that one, or stop it."
        ) from None
    with lock:
        yield


@contextmanager
def _leaving_nothing() -> Iterator[None]:
    # Orphans then become this process's children, so that they can be found.
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        stop = signal.SIGTERM
        while children := psutil.Process().children(recursive=True):
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.send_signal(stop)
            psutil.wait_procs(children, timeout=5)
            stop = signal.SIGKILL
