"""`report@STUDY`: the table, in every form, and the choice of what to refit."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from skewlab.base.files import read_json, replacing, write_json
from skewlab.base.params import Params, short_name
from skewlab.base.spreadsheet import write_rows
from skewlab.evaluation.passages import runs
from skewlab.evaluation.table import Entry, added_by, build_table, recommend
from skewlab.report import words
from skewlab.report.details import by_length, details_of
from skewlab.report.exploring import explore
from skewlab.stages.publishing import prune, write_page, write_plots, write_tables
from skewlab.stages.results import Results

METHODS = {
    "kfold": "{rounds}-fold cross-validation",
    "stratified": "one stratified test split",
    "rotate": "each class's groups held out in turn",
    "time": "tested on the latest rows",
    "column": "split as the data says",
}


def run(root: Path, params: Params, name: str) -> None:
    results = Results(root, params, name)
    prune(results)
    folder, parameters = results.reports, params.of_study(name)
    matrices, y, classes, goal = (
        params.matrices_of(name),
        results.labels.y,
        results.labels.classes,
        results.goal,
    )
    keys = {short_name(key, name): key for key in matrices}
    outcomes = {short: results.outcome(key) for short, key in keys.items()}
    tracks = {short: matrices[key].track for short, key in keys.items()}
    rows, counts, splitting = results.rows(), np.bincount(y), results.study.split
    tested = rows.iloc[results.split.test_rows[results.split.test_sets["test"]]]
    passages = runs(tested, splitting.passage) if splitting.passage else None
    entries = build_table(outcomes, tracks, results.split, y, goal, results.study.seed, passages)
    test_sets = splitting.described
    optimistic = {name for name, test_set in test_sets.items() if test_set.optimistic}
    table = [entry.as_row(classes) | {"optimistic": entry.test_set in optimistic} for entry in entries]

    best = [entry for entry in entries if entry.recommended and entry.test_set == "test"]
    best.sort(key=lambda entry: entry.track != "main")
    details = [details_of(entry, entries, rows, y, results.profile, goal) for entry in best]
    positive = None if goal.positive is None else classes[goal.positive]
    verdict = words.verdict(table, classes[int(np.argmax(entries[0].cell.counts))], positive, goal.floor)
    paths = {key: results.work / "features" / key / "status.json" for key in parameters["features"]}
    statuses = {key: read_json(path)[0] for key, path in paths.items() if path.exists()}
    reads = {short: _reads(f"experiments/{key}", params, statuses) for short, key in keys.items()}
    if image_gain := added_by("image", entries, reads):
        verdict.append(words.addition("image", image_gain, goal.metric, goal.sign))
    summary = {
        "verdict": verdict,
        "rows": len(y),
        "classes": dict(zip(classes, counts.tolist(), strict=True)),
    }
    summary |= {"image_gain": image_gain} if image_gain else {}
    write_tables(results, table, classes, summary | {"origin": results.profile.origin})
    curve = [
        (points[0][0], round(float(np.mean([each[1] for each in points])), 4))
        for first in details[:1]
        for points in zip(*first.precision_recall.values(), strict=True)
    ]
    write_plots(results, table, curve, [point[1:] for first in details[:1] for point in first.reliability])
    _write_predictions(folder, entries, (best or entries)[0], rows, results)
    write_page(
        results,
        "study.html",
        table=table,
        verdict=verdict,
        details=details,
        test_sets=test_sets,
        profile=results.profile,
        counts=counts.tolist(),
        method=METHODS[splitting.method].format(rounds=splitting.folds),
        by_length=by_length(entries, tested, y) if passages is not None else {},
        exploration=explore(rows, results.profile, results.study.data, statuses.values()),
        pretrained=_pretrained(statuses.values()),
    )
    # The parameters are here so that the refit, which depends on this file, follows them.
    choice = {
        track: [keys[short], cell.strategy] for track, (short, cell) in recommend(outcomes, tracks).items()
    }
    write_json(results.work / "choice.json", {"tracks": choice, "parameters": parameters})


def _reads(slot: str, params: Params, statuses: dict[str, Any]) -> set[str]:
    """The columns from which a slot is made."""
    kind, key = slot.split("/")
    if kind == "features":
        return set(statuses[key].get("columns", []))
    return {column for each in params.matrices[key].inputs for column in _reads(each, params, statuses)}


def _pretrained(statuses: Iterable[dict[str, Any]]) -> list[str]:
    settings = [status.get("settings", {}) for status in statuses]
    return sorted({f"{each['model']} at {each['revision']}" for each in settings if "revision" in each})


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
    packing = {
        "compression": "zstd",
        "use_dictionary": ["test_set", "experiment", "strategy", "repeat", "group", "label", "prediction"],
        "use_byte_stream_split": [f"p_{name}" for name in results.labels.classes],
    }
    with (
        replacing(folder / "predictions.parquet") as path,
        pq.ParquetWriter(path, first.schema, **packing) as writer,
    ):
        for entry in entries:
            for repeat in range(0 if entry.probabilities is None else len(entry.probabilities)):
                writer.write_table(predictions(entry, repeat))
    write_rows(folder / "predictions.csv", first.select(first.column_names[6:]).sort_by("line").to_pandas())
