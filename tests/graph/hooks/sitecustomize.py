"""Loaded by every Python process of a test: sets off faults in stages, and notes what reaches for the network.

A file named after a stage in `$FAULTS` holds what happens to it, once, just before it publishes an output.
"""

import os
import resource
import signal
import sys
import time
from pathlib import Path

FOLDER = Path(os.environ["FAULTS"])


def note(log, text):
    with (FOLDER / log).open("a") as file:
        file.write(f"{text}\n")


def fault(event, stage):
    planned, reached = FOLDER / stage, FOLDER / f"{stage}.reached"
    action = planned.read_text() if planned.exists() else None
    if action is None or (event == "open") != (action == "fill"):
        return
    planned.write_text(str(os.getpid()))
    planned.replace(reached)
    if action == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if action == "fill":  # writes then stop short and fail, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
    while action == "hold" and reached.exists():
        time.sleep(0.02)


def hook(event, arguments):
    if event in ("open", "os.rename"):
        if ".partial" in str(arguments[0]) and (stage := os.environ.get("DVC_STAGE")):
            fault(event, stage)
    elif event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple):
            note("hosts", address[0])
            if address[0] not in ("127.0.0.1", "::1", "localhost", os.uname().nodename):
                raise OSError(f"A test may not reach {address[0]}")
    elif event == "subprocess.Popen" and "daemon" in arguments[1]:
        note("hosts", "DVC's daemon, which sends analytics and checks for updates")
        raise OSError("A test may not start DVC's daemon")


sys.addaudithook(hook)
