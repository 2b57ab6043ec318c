"""`dvc repro` for some studies, with another try for the cells that failed last time."""

import json
from collections.abc import Mapping
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json
from skewlab.base.params import Params
from skewlab.base.status import FAILED
from skewlab.workspace import Workspace
from skewlab.workspace.graph import Stage, read_stages


def reproduce(
    workspace: Workspace, params: Params, studies: list[str], environment: Mapping[str, str]
) -> bool:
    stages = [stage for stage in read_stages(workspace.root, params).values() if stage.study in studies]
    for stage, written in [
        (stage, _written(workspace.root, stage)) for stage in stages if has_failed(workspace.root, stage)
    ]:
        if not workspace.repro(stage.name, environment=environment):
            return False
        # To DVC, a stage that recorded a failed cell is up to date.
        if _written(workspace.root, stage) == written:
            workspace.repro("--force", "--single-item", stage.name, environment=environment)
    # With several studies, one that fails does not hold up the others.
    return workspace.repro("--keep-going", *(f"check@{name}" for name in studies), environment=environment)


def has_failed(root: Path, stage: Stage) -> bool:
    """Whether a `features`, `train` or `stack` stage has recorded a failure."""
    return any(each["status"] == FAILED for path in _statuses(root, stage) for each in read_json(path))


def _statuses(root: Path, stage: Stage) -> list[Path]:
    return [path for out in stage.outs if (path := root / out / "status.json").exists()]


def _written(root: Path, stage: Stage) -> list[int]:
    return [path.stat().st_mtime_ns for path in _statuses(root, stage)]


def has_current_report(workspace: Workspace, study: str) -> bool:
    """After a failed run: an old table must not be shown as this run's."""
    try:
        return not json.loads(workspace.dvc("status", "--json", "--with-deps", f"report@{study}"))
    except SkewlabError:
        return False
