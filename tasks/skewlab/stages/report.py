"""`report@STUDY`: the table, in every form, and the choice of what to refit."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from skewlab.base.files import read_json, remove, replacing, write_json, write_text
from skewlab.base.params import Params, short_name
from skewlab.base.settings import dump_yaml
from skewlab.base.spreadsheet import write_frame
from skewlab.evaluation.table import Entry, build_table, recommend
from skewlab.report import tables, words
from skewlab.report.details import Details, details_of
from skewlab.report.pages import render
from skewlab.stages.results import Results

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
METHODS = {
    "kfold": "{rounds}-fold cross-validation",
    "stratified": "one stratified test split",
    "time": "tested on the latest rows",
    "column": "split as the data says",
}


def run(root: Path, params: Params, name: str) -> None:
    results = Results(root, params, name)
    _prune(results)
    matrices, y, classes, goal = (
        params.matrices_of(name),
        results.labels.y,
        results.labels.classes,
        results.goal,
    )
    keys = {short_name(key, name): key for key in matrices}
    outcomes = {short: results.outcome(key) for short, key in keys.items()}
    tracks = {short: matrices[key].track for short, key in keys.items()}
    entries = build_table(outcomes, tracks, results.split, y, goal, results.study.seed)
    test_sets = results.study.split.test_sets
    optimistic = {name for name, test_set in test_sets.items() if test_set.optimistic}
    table = [entry.as_row(classes) | {"optimistic": entry.test_set in optimistic} for entry in entries]

    rows, counts = results.rows(), np.bincount(y)
    best = [entry for entry in entries if entry.recommended and entry.test_set == "test"]
    best.sort(key=lambda entry: entry.track != "main")
    details = [details_of(entry, entries, rows, y, results.profile, goal) for entry in best]
    positive = None if goal.positive is None else classes[goal.positive]
    verdict = words.verdict(table, classes[int(np.argmax(entries[0].cell.counts))], positive, goal.floor)
    caption = " ".join(["Synthetic data."] * bool(results.profile.origin.get("synthetic")) + verdict)
    caption += " * marks the cell chosen on validation rows."

    folder, parameters = results.reports, params.of_study(name)
    write_text(folder / "table.csv", tables.as_csv(table))
    write_text(folder / "table.md", tables.as_markdown(table, classes, caption))
    write_text(folder / "table.tex", tables.as_latex(table, classes, caption))
    write_json(folder / "metrics.json", tables.as_metrics(table))
    summary = {
        "verdict": verdict,
        "rows": len(y),
        "classes": dict(zip(classes, counts.tolist(), strict=True)),
    }
    write_json(
        folder / "summary.json", summary | {"origin": results.profile.origin, "parameters": parameters}
    )
    _write_plots(folder / "plots", table, details[:1])
    _write_predictions(folder, entries, (best or entries)[0], rows, results)
    page = render(
        "study.html",
        name=name,
        table=table,
        verdict=verdict,
        details=details,
        test_sets=test_sets,
        profile=results.profile,
        counts=counts.tolist(),
        facts=results.split.facts,
        method=METHODS[results.study.split.method].format(rounds=len(results.split.rounds)),
        parameters=dump_yaml(parameters),
        pretrained=_pretrained(results, list(parameters["features"])),
        versions={"Python": platform.python_version()} | {library: version(library) for library in LIBRARIES},
    )
    write_text(folder / "index.html", page)
    # The parameters are here so that the refit, which depends on this file, follows them.
    choice = {
        track: [keys[short], cell.strategy] for track, (short, cell) in recommend(outcomes, tracks).items()
    }
    write_json(results.work / "choice.json", {"tracks": choice, "parameters": parameters})


def _prune(results: Results) -> None:
    """DVC leaves the outputs of a removed stage in place."""
    for kind, entries in (("features", results.params.features), ("experiments", results.params.matrices)):
        for path in (results.work / kind).iterdir():
            if path.name not in entries or entries[path.name].study != results.name:
                remove(path)


def _pretrained(results: Results, features: list[str]) -> list[str]:
    paths = [results.work / "features" / key / "status.json" for key in features]
    settings = [read_json(path)[0].get("settings", {}) for path in paths if path.exists()]
    return sorted({f"{each['model']} at {each['revision']}" for each in settings if "revision" in each})


def _write_plots(folder: Path, table: list[dict[str, Any]], details: list[Details]) -> None:
    plots = {
        "cells": [
            {"cell": f"{row['experiment']} {row['strategy']}", "score": row["score"]}
            for row in table
            if row["test_set"] == "test" and row["status"] == "ok"
        ],
        "precision_recall": [
            {"recall": points[0][0], "precision": round(float(np.mean([each[1] for each in points])), 4)}
            for best in details
            for points in zip(*best.precision_recall.values(), strict=True)
        ],
        "calibration": [{"stated": x, "observed": y} for best in details for _, x, y in best.reliability],
    }
    for name, points in plots.items():
        write_text(folder / f"{name}.csv", tables.as_csv(points) if points else "")


def _write_predictions(
    folder: Path, entries: list[Entry], best: Entry, rows: pd.DataFrame, results: Results
) -> None:
    """Parquet for every cell and seed, and CSV for the recommended cell."""
    classes = pa.array(results.labels.classes)

    def predictions(entry: Entry, repeat: int) -> pa.Table:
        assert entry.probabilities is not None
        probabilities = entry.probabilities[repeat]
        cell = {"test_set": entry.test_set, "experiment": entry.experiment, "strategy": entry.cell.strategy}
        return pa.table(
            {name: pa.repeat(value, len(entry.rows)) for name, value in (cell | {"repeat": repeat}).items()}
            | {"id": results.labels.ids[entry.rows], "group": results.labels.group[entry.rows]}
            | {
                "line": rows["line"].to_numpy()[entry.rows],
                "label": classes.take(results.labels.y[entry.rows]),
            }
            | {"prediction": classes.take(probabilities.argmax(axis=1))}
            | {
                f"p_{name}": column
                for name, column in zip(results.labels.classes, probabilities.T, strict=True)
            }
        )

    first = predictions(best, 0)
    with replacing(folder / "predictions.parquet") as path, pq.ParquetWriter(path, first.schema) as writer:
        for entry in entries:
            for repeat in range(0 if entry.probabilities is None else len(entry.probabilities)):
                writer.write_table(predictions(entry, repeat))
    shown = first.select(first.column_names[6:]).sort_by("line").to_pandas()
    with replacing(folder / "predictions.csv") as path, path.open("w", encoding="utf-8", newline="") as file:
        write_frame(file, shown)
