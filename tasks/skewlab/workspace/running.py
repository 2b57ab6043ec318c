"""Running one stage safely: alone, never as an orphan, and on inputs that hold still."""

import importlib
import os
import sys
from concurrent.futures import BrokenExecutor
from functools import reduce
from pathlib import Path
from typing import Any

from filelock import FileLock

from skewlab.base import outside
from skewlab.base.errors import REFUSED, SkewlabError, unknown
from skewlab.base.files import remove
from skewlab.base.params import Params
from skewlab.workspace.cores import LOCKS, SharedCores
from skewlab.workspace.graph import Stage, read_stages

MODULES = {"stack": "train"}
SHARED = ("label", "stack", "check")  # stages that have no other form for a ranking study


def run_stage(root: Path, name: str) -> None:
    params = Params.read(root)
    stages = read_stages(root, params)
    if name not in stages:
        raise unknown("stage", name, stages)
    stage = stages[name]
    locks = root / ".skewlab" / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / name):
        for out in (root / path for path in stage.outs):
            for leftover in out.parent.glob(f".{out.name}.*.partial"):
                remove(leftover)
        before = _state(root, stage, params)
        if LOCKS in os.environ:
            SharedCores(Path(os.environ[LOCKS])).join()
        _run(root, stage, params)
        # DVC hashes a stage's inputs after it ends, and would record an edit as already built.
        after = _state(root, stage, Params.read(root))
        if changed := [key for key in before | after if before.get(key) != after.get(key)]:
            raise SkewlabError(f"{changed[0]} changed while {name} was running. Run it again.")
        outside.save(root, name)


def stage_module(kind: str, ranks: bool) -> str:
    return f"skewlab.stages.{'ranking.' * (ranks and kind not in SHARED)}{MODULES.get(kind, kind)}"


def _run(root: Path, stage: Stage, params: Params) -> None:
    module = importlib.import_module(stage_module(stage.kind, params.study(stage.study).ranks))
    try:
        module.run(root, params, stage.key)
    except SkewlabError as error:
        if _may_pass(error):
            raise
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(REFUSED) from None


def _may_pass(error: BaseException | None) -> bool:
    """Whether it began with the network, the disk or a killed worker."""
    return error is not None and (isinstance(error, OSError | BrokenExecutor) or _may_pass(error.__context__))


def _state(root: Path, stage: Stage, params: Params) -> dict[str, Any]:
    """The stage's parameters, and the size and time of the inputs that people edit."""
    values = params.model_dump()
    state: dict[str, Any] = {
        key: reduce(lambda block, step: block.get(step, {}), key.split("."), values) for key in stage.params
    }
    for dep in stage.deps:
        if not dep.startswith("work/"):
            path = root / dep
            walked = [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
            for file in walked if path.is_dir() else [path]:
                if "__pycache__" not in file.parts and file.exists():
                    status = file.stat()
                    state[str(file.relative_to(root))] = status.st_mtime_ns, status.st_size
    return state
