"""`skewlab run` and `skewlab predict`."""

import csv
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from skewlab.base.errors import SkewlabError


def run(name: Annotated[str | None, typer.Argument(help="A study; all of them by default.")] = None) -> None:
    """Run what is out of date, then print the table and where the report is."""
    from skewlab.base.params import Params
    from skewlab.workspace import Workspace
    from skewlab.workspace.reproducing import reproduce

    workspace = Workspace.find()
    workspace.link_code()
    params = Params.read(workspace.root)
    if name is not None:
        params.study(name)
    if not (studies := [name] if name else list(params.studies)):
        raise SkewlabError("This workspace has no study. Add one, such as with `skewlab add digits`.")
    ran, unfinished = reproduce(workspace, params, studies)
    if not (index := workspace.root / "reports" / "index.html").exists() or ran:
        from skewlab.stages.check import write_index

        write_index(workspace.root, params)
    for study in studies:
        if f"report@{study}" not in unfinished:  # an old table must not be shown as this run's
            _show(workspace.root / "reports" / study)
    if unfinished:
        raise SkewlabError("The run did not end well. The cause is above.")
    if len(studies) > 1:
        print(f"All studies: {index}")


def _show(folder: Path) -> None:
    from skewlab.base.files import read_json
    from skewlab.report.tables import from_csv, plain_table, readable

    with (folder / "table.csv").open(encoding="utf-8", newline="") as file:
        table = from_csv(csv.DictReader(file))
    summary: dict[str, Any] = read_json(folder / "summary.json")
    print(f"\n{folder.name}{' (synthetic data)' * bool(summary['origin'].get('synthetic'))}\n")
    print(plain_table(*readable(table, [])))
    print(*summary["verdict"], f"Report: {folder / 'index.html'}", sep="\n")


def predict(
    name: Annotated[str, typer.Argument(help="A study that has been run.")],
    file: Annotated[
        Path,
        typer.Argument(
            help="A table with the study's input columns, an image or a book, or a folder of those."
        ),
    ],
    track: Annotated[
        str | None, typer.Option(help="By default, the best whose columns the file has.")
    ] = None,
) -> None:
    """Print the file as CSV, with a prediction and a probability per class."""
    import skewlab
    from skewlab.base.spreadsheet import write_frame

    write_frame(sys.stdout, skewlab.load(name).predict_file(file, track))
