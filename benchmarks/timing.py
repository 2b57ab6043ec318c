"""Timing a command with its whole process tree."""

import os
import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import psutil

from skewlab.base.settings import dump_yaml, read_yaml

ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}


def timed(
    *command: object, cwd: Path, keep_output: bool = True, statuses: tuple[int, ...] = (0,)
) -> tuple[float, float]:
    """Seconds, and the peak of the processes' summed memory in GB, with shared pages counted once."""
    with (cwd / "benchmark.log").open("a") as log:
        started, peak = time.perf_counter(), 0
        output = log if keep_output else subprocess.DEVNULL
        process = psutil.Popen([*map(str, command)], cwd=cwd, env=ENVIRONMENT, stdout=output, stderr=log)
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.5)
                break
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_full_info().pss for each in [process, *process.children(True)])
                )
    if status not in statuses:
        print((cwd / "benchmark.log").read_text()[-2000:])
        raise subprocess.CalledProcessError(status, process.args)
    return time.perf_counter() - started, peak / 1e9


def workspace(folder: Path) -> Path:
    timed("skewlab", "init", "ws", cwd=folder)
    return folder / "ws"


def narrow(root: Path, experiments: dict[str, dict[str, object]], **labelling: object) -> None:
    """Keep only these experiments of a workspace, with these changes, and only the features that they read."""
    params = read_yaml(root / "params.yaml")
    params["experiments"] = {
        key: params["experiments"][key] | changes for key, changes in experiments.items()
    }
    params["features"] = {
        entry["features"]: params["features"][entry["features"]] for entry in params["experiments"].values()
    }
    params["stacks"] = {}
    for entry in params["labels"].values():
        entry.update(labelling)
    (root / "params.yaml").write_text(dump_yaml(params), encoding="utf-8")
