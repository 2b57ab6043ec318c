"""What the tasks of a study's DAG do. Each runs in a process of its own, without Airflow.

A run with defaults on one machine works in the workspace. Any other starts by committing its inputs,
and its stages work in a worktree of that commit, on whichever machine takes them.
"""

import os
import sys
from pathlib import Path
from typing import Any

from skewlab.base.errors import REFUSED, Final, SkewlabError, short_errors
from skewlab.base.files import read_json, write_json
from skewlab.base.params import Params
from skewlab.base.processes import die_with_parent
from skewlab.orchestration import history
from skewlab.orchestration.overrides import overridden
from skewlab.orchestration.pages import keep_pages
from skewlab.orchestration.run import Record, Request, Run, pack, unpack
from skewlab.workspace import CODE, Workspace
from skewlab.workspace.cores import LOCKS
from skewlab.workspace.graph import Stage, read_stages
from skewlab.workspace.pipeline import Pipeline
from skewlab.workspace.reproducing import must_run

Result = dict[str, Any]


def start(workspace: Workspace, run: Run) -> Run:
    try:
        workspace.link_code()
        names = list(_stages(workspace, run.study))
        params = overridden(workspace.root, run.study, run.form) if run.form.overrides else None
    except SkewlabError as error:
        raise Final(error) from None
    with Pipeline.locked(workspace) as pipeline:
        sources = pipeline.before(names)  # tracked data, and stages that the user added
        if not run.form.overrides:
            for name in sources:
                pipeline.reproduce(name)
        elif stale := pipeline.stale(sources):
            raise Final(
                f"{stale[0]} is out of date, and a run with overrides does not change your files. "
                f"Run `dvc repro {stale[0]}` first."
            )
        if run.cluster:
            if not pipeline.has_remote:
                raise Final("Workers need a DVC remote. Set one with `dvc remote add --default NAME URL`.")
            pipeline.push([*sources, *names])
        elif params is None:
            return run
        tree = history.capture(workspace, params)
    inputs = history.commit_inputs(workspace, tree, _message("Start", run), share=run.cluster)
    return run.model_copy(update={"inputs": inputs})


def run_stage(workspace: Workspace, run: Run, name: str, records: dict[str, Record], result: Result) -> None:
    place = _enter(workspace, run)
    if (stage := _stages(place, run.study).get(name)) is None:
        result.update(status="left_out")
        return
    with Pipeline.locked(place) as pipeline:
        if run.inputs:
            _gather(pipeline, records)
            pipeline.restore(pipeline.before([name]), fetch=run.cluster)
            if not pipeline.stale([name], allow_missing=True):
                pipeline.restore([name], fetch=run.cluster)
        # Airflow only knows that the tasks before this one once succeeded.
        _require_current(pipeline, pipeline.before([name]))
        try:
            ran = pipeline.reproduce(name, force=run.form.force or must_run(pipeline, stage))
        except Exception:
            # DVC removed the old outputs, so a page that is there now explains this failure.
            result.update(
                status="failed", files=pack(place.root, (o for o in stage.outs if o.endswith(".html")))
            )
            raise
        if run.cluster:
            pipeline.push([name])
        result.update(status="ran" if ran else "up_to_date", entry=pipeline.entry(name))
        if run.inputs:
            result.update(files=pack(place.root, pipeline.uncached(name)))


def finish(workspace: Workspace, run: Run, records: dict[str, Record], result: Result) -> None:
    """Gather what the stages made, keep the run's pages, and fail unless the whole study is up to date."""
    place = _enter(workspace, run) if run.form.overrides else workspace
    stages = _stages(place, run.study)
    records = {name: records[name] for name in stages if name in records}
    done = [name for name, record in records.items() if record.entry]
    with Pipeline.locked(place) as pipeline:
        if run.inputs:
            _gather(pipeline, records)
            sources = pipeline.before(list(stages)) if run.form.overrides else []
            pipeline.restore([*sources, *done], fetch=run.cluster)
        stale = pipeline.stale(done)
        # A stage's own inputs can be unchanged while one further up is stale.
        current = [name for name in done if not stale or not {name, *pipeline.before([name])} & {*stale}]
        keep_pages(workspace, place, run, [stages[name] for name in current], records)
        if failed := [name for name, record in records.items() if record.status == "failed"]:
            raise Final(f"{', '.join(failed)} failed. The task's log says why.")
        if unfinished := [name for name in stages if name not in done]:
            raise Final(f"{unfinished[0]} did not finish in this run. If its task failed, the log says why.")
        _require_current(pipeline, [*pipeline.before(done), *done])

        ran = sum(record.status == "ran" for record in records.values())
        lines = [f"Stages run: {ran}. Up to date: {len(done) - ran}."]
        # A worktree is removed below, so its results would be lost without a commit.
        if run.form.commit or run.form.overrides:
            branch = f"skewlab-results/{run.study}"
            commit = history.commit_results(workspace, history.capture(place), branch, _message("Run", run))
            lines.append(f"The results are commit `{commit[:10]}` on `{branch}`.")
        if run.form.push and pipeline.has_remote:
            pipeline.push([*pipeline.before(done), *done])
            lines.append("They were pushed to the DVC remote.")
        elif run.form.push:
            lines.append("Nothing was pushed: no DVC remote is set.")
    if run.inputs:
        history.remove_worktree(workspace, run.inputs)
    result.update(summary=" ".join(lines))


def _gather(pipeline: Pipeline, records: dict[str, Record]) -> None:
    """Take in the lock entries and uncached outputs of stages that may have run elsewhere."""
    done = {name: record for name, record in records.items() if record.entry}
    pipeline.take_in({name: record.entry for name, record in done.items()})
    for record in done.values():
        unpack(pipeline.root, record.files)


def _stages(workspace: Workspace, study: str) -> dict[str, Stage]:
    params = Params.read(workspace.root)
    params.study(study)
    return {name: each for name, each in read_stages(workspace.root, params).items() if each.study == study}


def _enter(workspace: Workspace, run: Run) -> Workspace:
    place = history.worktree(workspace, run.inputs) if run.inputs else workspace
    if run.inputs and not (place.root / CODE).is_symlink():
        # A worktree of the checkout has its own copy of the code, which is the one that DVC hashes.
        paths = [str((place.root / CODE).parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return place


def _require_current(pipeline: Pipeline, names: list[str]) -> None:
    if stale := pipeline.stale(names):
        raise Final(f"{stale[0]} is out of date: something changed since it ran. Trigger a new run.")


def _message(verb: str, run: Run) -> str:
    return f"{verb} {run.study}\n\nAirflow-Run: {run.run_id}\nForm: {run.form.model_dump_json()}"


def main(exchange: Path) -> None:
    """Read a request from `exchange` and write the result there, also that of a failure."""
    die_with_parent()
    result: Result = {}
    with short_errors():
        try:
            request, workspace = Request.parse(read_json(exchange / "request.json"), ""), Workspace.find()
            os.environ.update(workspace.environment())
            os.environ.setdefault(LOCKS, str(workspace.root / ".skewlab" / "locks" / "cores"))
            if request.step == "start":
                result.update(start(workspace, request.run).model_dump(mode="json"))
            elif request.step == "stage":
                run_stage(workspace, request.run, request.stage, request.records, result)
            else:
                finish(workspace, request.run, request.records, result)
        except Final as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(REFUSED)
        finally:
            write_json(exchange / "result.json", result)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
