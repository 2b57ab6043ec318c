"""What the DAGs read from the environment of the Airflow that runs them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any

from skewlab.base.errors import SkewlabError
from skewlab.workspace import Workspace

WORKSPACE = "SKEWLAB_WORKSPACE"
CLUSTER = "SKEWLAB_CLUSTER"
COMMIT = "SKEWLAB_COMMIT"
PUSH = "SKEWLAB_PUSH"
HOURS = "SKEWLAB_TASK_HOURS"

STUDY_TAG = "study"


def find_workspace(near: Path | None = None) -> Workspace:
    """`SKEWLAB_WORKSPACE`, or else the workspace around `near` or Airflow's DAG folder."""
    from airflow.sdk.configuration import conf

    return Workspace.find(Path(os.environ.get(WORKSPACE) or near or conf.get("core", "dags_folder")))


def is_on(name: str) -> bool:
    return os.environ.get(name, "").lower() in ("1", "true", "yes")


def task_timeout() -> timedelta:
    given = os.environ.get(HOURS, "24")
    if not given.replace(".", "", 1).isdecimal() or not float(given):
        raise SkewlabError(f"{HOURS} is {given!r}: set it to a number of hours above 0.")
    return timedelta(hours=float(given))


def at_home() -> dict[str, Any]:
    """Task arguments that keep a task on the scheduler's machine, where the user's workspace is."""
    return {"executor": "LocalExecutor"} if is_on(CLUSTER) else {}
