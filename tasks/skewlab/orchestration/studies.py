"""A DAG for each study, rendered from the DVC graph."""

from datetime import timedelta
from pathlib import Path

from airflow.sdk import DAG, Asset, AssetAny, Param, TaskGroup, get_parsing_context

from skewlab.base.params import Params, short_name
from skewlab.orchestration import operators
from skewlab.orchestration.environment import (
    COMMIT,
    PUSH,
    STUDY_TAG,
    at_home,
    find_workspace,
    is_on,
    task_timeout,
)
from skewlab.workspace import CODE, Workspace
from skewlab.workspace.graph import Stage, read_stages, upstream

ABOUT = """\
Builds the table of **{study}** from `{path}`, with a task for each stage of `dvc.yaml`.

A skipped task was up to date, or left out in the form. Each run has a **Report** and a **Data Docs** tab.
"""
APART = "Overrides: the run works in a worktree, and your files stay as they are"


def study_dags(near: Path) -> list[DAG]:
    workspace = find_workspace(near)
    params = Params.read(workspace.root)
    stages = read_stages(workspace.root, params).values()
    wanted = get_parsing_context().dag_id  # a task needs only its own DAG
    return [
        _study_dag(workspace, params, study, [stage for stage in stages if stage.study == study])
        for study in params.studies
        if wanted in (None, f"study_{study}")
    ]


def _study_dag(workspace: Workspace, params: Params, study: str, stages: list[Stage]) -> DAG:
    path = Path((params.labels.get(study) or params.studies[study]).data.path)
    # A study that reads the folder of all snapshots starts on a new one from either site.
    folders = [path / "goodreads", path / "naver"] if path == Path("snapshots") else [path]
    assets = [Asset(folder.as_posix()) for folder in folders if folder.parent == Path("snapshots")]
    dag = DAG(
        f"study_{study}",
        description=f"Validate, train and report on {study}",
        doc_md=ABOUT.format(study=study, path=path),
        schedule=AssetAny(*assets) if assets else None,
        params=_form(params, study),
        tags={"skewlab", STUDY_TAG},
        max_active_runs=1,  # two runs would write the same files
        max_active_tasks=len(stages),  # the executor's parallelism is the limit
        is_paused_upon_creation=False,
        default_args={
            "owner": "skewlab",
            "retries": 2,
            "retry_delay": timedelta(seconds=10),
            "retry_exponential_backoff": 3,
            "execution_timeout": task_timeout(),
            "trigger_rule": "none_failed",  # a stage that is up to date is skipped
        },
    )
    with dag:
        start = operators.Start(
            study=study,
            workspace=workspace,
            doc_md="Check the form and the data. If stages run outside the workspace, commit their inputs.",
            **at_home(),
        )
        finish = operators.Finish(
            task_id="finish",
            workspace=workspace,
            trigger_rule="all_done",  # a failed validation has Data Docs to keep
            doc_md="Gather the results, keep the report, and commit or push. Fails if a stage is not up to date.",
            **at_home(),
        )
        # A group holds the stages of one kind. Those that a study has once need none.
        kinds = dict.fromkeys(stage.kind for stage in stages if stage.block != "studies")
        groups = {kind: TaskGroup(kind, tooltip=f"The {kind} stages of {study}") for kind in kinds}
        tasks = {stage.name: _task(workspace, stage, groups.get(stage.kind)) for stage in stages}
    for name, before in upstream(stages).items():
        tasks[name].set_upstream([tasks[each] for each in before] or start)
    finish.set_upstream([task for task in tasks.values() if not task.downstream_task_ids])
    return dag


def _task(workspace: Workspace, stage: Stage, group: TaskGroup | None) -> operators.Stage:
    lists = {
        "Reads": [dep for dep in stage.deps if not dep.startswith(CODE)],
        "Parameters": stage.params,
        "Writes": stage.outs,
        "By hand": [f"dvc repro {stage.name}"],
    }
    lines = [f"- {title}: `{'`, `'.join(items)}`" for title, items in lists.items() if items]
    return operators.Stage(
        task_id=stage.key if group is not None else stage.kind,
        task_display_name=short_name(stage.key, stage.study) if group is not None else stage.kind,
        task_group=group,
        stage=stage.name,
        workspace=workspace,
        doc_md="\n".join([stage.description, "", *lines]),
    )


def _form(params: Params, study: str) -> dict[str, Param]:
    matrices = params.matrices_of(study)
    strategies = dict.fromkeys(name for matrix in matrices.values() for name in matrix.strategies)
    return {
        "experiments": Param(
            None,
            type=["null", "array"],
            title="Experiments",
            description="Only these, with what they read. Empty means all.",
            examples=[short_name(key, study) for key in matrices],
            section=APART,
        ),
        "strategies": Param(
            None,
            type=["null", "array"],
            items={"type": "string"},
            title="Strategies",
            description=f"One a line, in place of each experiment's own. Now: {', '.join(strategies)}.",
            section=APART,
        ),
        "seed": Param(
            None,
            type=["null", "integer"],
            minimum=0,
            maximum=2**31 - 1,
            title="Seed",
            description=f"For the split and the models. Now: {params.studies[study].seed}.",
            section=APART,
        ),
        "force": Param(
            False,
            type="boolean",
            title="Force",
            description="Also run stages that are up to date.",
            section=APART,
        ),
        "commit": Param(
            is_on(COMMIT),
            type="boolean",
            title="Commit the results",
            description=f"On the branch skewlab-results/{study}. A run with overrides always does.",
        ),
        "push": Param(
            is_on(PUSH),
            type="boolean",
            title="Push to the DVC remote",
            description="The study's data and results, if a remote is set.",
        ),
    }
