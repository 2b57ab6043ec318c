"""The files that every `report` stage writes."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd

from skewlab.base.files import remove, write_json, write_text
from skewlab.base.settings import dump_yaml
from skewlab.base.spreadsheet import write_rows
from skewlab.report import tables
from skewlab.report.pages import render
from skewlab.report.words import Row
from skewlab.stages.store import Store

LIBRARIES = (
    "skewlab",
    "dvc",
    "great-expectations",
    "scikit-learn",
    "imbalanced-learn",
    "tensorflow",
    "pandas",
    "numpy",
)
Points = Sequence[Sequence[object]]


def prune(store: Store) -> None:
    """DVC leaves the outputs of a removed stage in place."""
    for kind, entries in (("features", store.params.features), ("experiments", store.params.matrices)):
        for path in (store.work / kind).iterdir():
            if path.name not in entries or entries[path.name].study != store.name:
                remove(path)


def write_tables(store: Store, table: list[Row], classes: list[str], summary: dict[str, Any]) -> None:
    caption = " ".join(["Synthetic data."] * bool(summary["origin"].get("synthetic")) + summary["verdict"])
    caption += " * marks the cell chosen on validation rows."
    write_text(store.reports / "table.csv", tables.as_csv(table))
    write_text(store.reports / "table.md", tables.as_markdown(table, classes, caption))
    write_text(store.reports / "table.tex", tables.as_latex(table, classes, caption))
    write_json(store.reports / "metrics.json", tables.as_metrics(table))
    write_json(store.reports / "summary.json", summary | {"parameters": store.params.of_study(store.name)})


def write_page(store: Store, template: str, **values: Any) -> None:
    versions = {"Python": platform.python_version()} | {library: version(library) for library in LIBRARIES}
    shared = {"name": store.name, "facts": store.split.facts, "versions": versions, "pretrained": []}
    parameters = dump_yaml(store.params.of_study(store.name))
    write_text(store.reports / "index.html", render(template, parameters=parameters, **shared | values))


def write_plots(store: Store, table: list[Row], precision_recall: Points, calibration: Points) -> None:
    ran = [row for row in table if row["test_set"] == "test" and row["status"] == "ok"]
    for name, header, points in (
        (
            "cells",
            ("cell", "score"),
            [(f"{row['experiment']} {row['strategy']}", row["score"]) for row in ran],
        ),
        ("precision_recall", ("recall", "precision"), precision_recall),
        ("calibration", ("stated", "observed"), calibration),
    ):
        write_rows(store.reports / "plots" / f"{name}.csv", pd.DataFrame(points, columns=header))
