"""Commands. Each imports its heavy libraries when it runs, so that `--help` is quick."""

import sys

import typer

from skewlab.cli import airflow, crawl, recommend, results, review, serve, studies

app = typer.Typer(
    help="Experiment tables for imbalanced data that anyone can rebuild.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _write_utf8() -> None:
    # Data comes in any language, whatever the terminal's locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


for command in (
    studies.init,
    studies.add,
    results.run,
    results.predict,
    recommend.recommend,
    review.diff,
    review.audit,
    crawl.crawl,
    serve.serve,
    airflow.airflow,
):
    app.command()(command)
