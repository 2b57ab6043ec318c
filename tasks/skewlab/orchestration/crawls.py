"""A DAG for each site and each practice site. It runs `skewlab crawl`, and updates an asset if that published."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Asset, Context, CronTriggerTimetable, Param
from airflow.sdk.exceptions import AirflowFailException

from skewlab.base.errors import unknown
from skewlab.orchestration.environment import at_home, find_workspace, task_timeout
from skewlab.orchestration.operators import CommandOperator
from skewlab.workspace import Workspace

NOTHING_NEW = 99
ABOUT = """\
Runs `skewlab crawl {site}` {how}
A new snapshot starts the studies that read it; a crawl that finds nothing new is skipped.
"""
REAL = "every week while it is turned on. The form overrides the `crawl:` block of `params.yaml`."
PRACTICE = "on the synthetic practice site, without the internet."


def _names(title: str, example: str) -> Param:
    description = f"One a line, such as {example}."
    return Param(None, type=["null", "array"], items={"type": "string"}, title=title, description=description)


def _count(title: str) -> Param:
    return Param(None, type=["null", "integer"], minimum=1, title=title)


def _forms() -> dict[str, dict[str, Param]]:
    """Each field is the option of `skewlab crawl` of that name."""
    return {
        "goodreads": {
            "list": _names("Lists", "1.Best_Books_Ever"),
            "shelf": _names("Shelves", "sad"),
            "genre": _names("Genres", "horror"),
            "max_books": _count("Most books"),
        },
        "naver": {
            "title": _names("Film titles", "기생충"),
            "code": _names("Movie codes", "161967"),
            "browser": Param(False, type="boolean", title="Use headless Chromium"),
        },
    }


def options(form: Mapping[str, Any]) -> list[str]:
    """With `--name=value`, no text in the form can be read as another option."""
    given = []
    for name, value in form.items():
        option = f"--{name.replace('_', '-')}"
        if isinstance(value, bool):
            given += [option] * value
        elif value is not None:
            given += [
                f"{option}={each}" for each in (value if isinstance(value, list) else [value]) if each != ""
            ]
    return given


class Crawl(CommandOperator):
    def __init__(self, *, site: str, practice: bool, fields: list[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.site, self.practice, self.fields = site, practice, fields

    def execute(self, context: Context) -> None:
        # A run's configuration can hold more than the form's fields.
        for name in context["params"].keys() - set(self.fields):
            raise AirflowFailException(str(unknown("field", name, self.fields)))
        given = options({"practice": self.practice, **context["params"]})
        status = self.python("skewlab", ["crawl", self.site, *given, f"--unchanged-status={NOTHING_NEW}"])
        if status == NOTHING_NEW:
            raise self.skip("Nothing is new, so no study is started.")
        if status:
            raise self.failure(status)


def crawl_dags(near: Path) -> list[DAG]:
    """Airflow turns a DAG on to run it once, so practice has its own, and never starts the weekly crawl."""
    workspace = find_workspace(near)
    return [_crawl_dag(workspace, site, practice) for site in _forms() for practice in (False, True)]


def _crawl_dag(workspace: Workspace, site: str, practice: bool) -> DAG:
    source, form = (
        site + "-practice" * practice,
        _forms()[site] | {"max_pages": _count("Most pages of a list")},
    )
    with DAG(
        f"crawl_{source.replace('-', '_')}",
        description=f"Make a snapshot of {site.capitalize()}" + "'s synthetic stand-in" * practice,
        doc_md=ABOUT.format(site=site, how=PRACTICE if practice else REAL),
        schedule=None
        if practice
        else CronTriggerTimetable("0 3 * * 1", timezone="UTC", run_immediately=False),
        catchup=False,
        is_paused_upon_creation=not practice,
        max_active_runs=1,
        params=form,
        tags={"skewlab", "crawl"},
    ) as dag:
        Crawl(
            task_id="crawl",
            site=site,
            practice=practice,
            fields=list(form),
            workspace=workspace,
            outlets=[Asset(f"snapshots/{source}")],
            doc_md=f"Crawl, validate, and publish the next snapshot in `snapshots/{source}`.",
            owner="skewlab",
            retries=0,  # the crawler has its own, and a site that refused is not asked again
            execution_timeout=task_timeout(),
            **at_home(),
        )
    return dag
