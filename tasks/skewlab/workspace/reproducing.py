"""`dvc repro` for some studies, with another run of the stages that DVC would wrongly leave as they are."""

import os
import sys
from contextlib import ExitStack

from skewlab.base import outside
from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json
from skewlab.base.params import Params
from skewlab.base.status import FAILED
from skewlab.workspace import Workspace
from skewlab.workspace.graph import Stage, read_stages
from skewlab.workspace.pipeline import Pipeline
from skewlab.workspace.warm import warm_libraries


def reproduce(workspace: Workspace, params: Params, studies: list[str]) -> tuple[set[str], set[str]]:
    """Returns the stages that ran, and those that did not end well. One that fails holds up only what needs it."""
    stages = read_stages(workspace.root, params)
    ran: set[str] = set()
    unfinished: set[str] = set()
    with Pipeline.locked(workspace) as pipeline, ExitStack() as stack:
        for name in pipeline.plan([f"check@{study}" for study in studies]):
            if pipeline.inputs(name) & unfinished:
                unfinished.add(name)
                continue
            force = name in stages and must_run(pipeline, stages[name])
            if force or pipeline.is_due(name):
                if not ran:
                    os.environ.update(workspace.environment() | stack.enter_context(warm_libraries()))
                ran.add(name)
                try:
                    pipeline.reproduce(name, force)
                except SkewlabError as error:
                    print(f"error: {error}", file=sys.stderr)
                    unfinished.add(name)
    return ran, unfinished


def must_run(pipeline: Pipeline, stage: Stage) -> bool:
    """DVC knows of no failed cell, and of nothing outside the workspace. Nor does its cache of earlier runs."""
    statuses = [path for out in stage.outs if (path := pipeline.root / out / "status.json").exists()]
    if any(each["status"] == FAILED for path in statuses for each in read_json(path)):
        return True
    if outside.has_changed(pipeline.root, stage.name):
        return True
    return outside.stamps_file(pipeline.root, stage.name).exists() and pipeline.is_due(stage.name)


def out_of_date(workspace: Workspace, studies: list[str]) -> set[str]:
    """The studies whose tables a run would make again."""

    def is_stale(study: str) -> bool:
        names = pipeline.plan([f"report@{study}"])
        return bool(pipeline.stale(names)) or any(outside.has_changed(workspace.root, name) for name in names)

    try:
        known = Params.read(workspace.root).studies
        with Pipeline.locked(workspace) as pipeline:
            return {study for study in studies if study in known and is_stale(study)}
    except SkewlabError:
        return set(studies)
