"""Commands. Each imports its heavy libraries when it runs, so that `--help` is quick."""

import typer

from skewlab.cli import airflow, crawl, results, studies

app = typer.Typer(
    help="Experiment tables for imbalanced data that anyone can rebuild.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (studies.init, studies.add, results.run, results.predict, crawl.crawl, airflow.airflow):
    app.command()(command)
