"""`skewlab airflow`."""

from typing import Annotated

from typer import Option

Address = str | None


def airflow(
    port: Annotated[int, Option(min=1, max=65535, help="Of the UI and the API, on loopback.")] = 8080,
    commit: Annotated[bool, Option("--commit", help="Runs commit to a results branch by default.")] = False,
    push: Annotated[bool, Option("--push", help="Runs push to the DVC remote by default.")] = False,
    database: Annotated[
        Address, Option(envvar="SKEWLAB_DATABASE", metavar="URL", help="PostgreSQL, in place of SQLite.")
    ] = None,
    broker: Annotated[
        Address, Option(envvar="SKEWLAB_BROKER", metavar="URL", help="Redis: stages then run on workers.")
    ] = None,
    worker: Annotated[
        bool, Option("--worker", help="Run stages in this clone for the Airflow at --port.")
    ] = False,
) -> None:
    """Start Airflow for this workspace, with a DAG for each study and each crawl."""
    from skewlab.orchestration.configuring import Setup
    from skewlab.orchestration.serving import serve
    from skewlab.workspace import Workspace

    serve(Setup(Workspace.find(), port, database, broker, worker, commit, push))
