"""What the report and the DVC plots show of a recommended cell."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skewlab.data.images import open_image
from skewlab.data.rows import Profile
from skewlab.evaluation import curves, metrics
from skewlab.evaluation.metrics import Goal
from skewlab.evaluation.passages import runs, vote
from skewlab.evaluation.table import Entry

MISTAKES = 14
GALLERY = 5
COLUMNS_QUOTED = 6
LENGTHS = (1, 2, 5, 10, 20, 50, 100, 200)
FEWEST_PASSAGES = 10


@dataclass
class Details:
    """Of the first seed, where there are several."""

    row: dict[str, Any]
    confusions: dict[str, list[list[int]]]  # per strategy: the cell's own, and `none` to compare with
    precision_recall: dict[str, list[tuple[float, float]]]
    reliability: list[list[float]]
    mistakes: list[dict[str, Any]]
    noise: list[dict[str, Any]]  # the mistakes on rows that a word list labelled
    gallery: dict[str, dict[str, list[dict[str, Any]]]]  # per class, the surest right and wrong images


def details_of(
    entry: Entry, table: list[Entry], rows: pd.DataFrame, y: np.ndarray, profile: Profile, goal: Goal
) -> Details:
    assert entry.probabilities is not None
    classes, truth, probabilities = profile.classes, y[entry.rows], entry.probabilities[0]
    confusions = {
        other.cell.strategy: metrics.confusion(
            truth, other.probabilities[0].argmax(axis=1), len(classes)
        ).tolist()
        for other in (entry, *table)
        if (other.test_set, other.experiment) == (entry.test_set, entry.experiment)
        and (other is entry or other.cell.strategy == "none")
        and other.probabilities is not None
    }
    drawn = goal.ranked_classes(truth) if len(classes) == 2 else np.unique(truth).tolist()

    def surest(scored: Entry, label: int, right: bool, count: int) -> list[dict[str, Any]]:
        assert scored.probabilities is not None
        said = scored.probabilities[0]
        places = curves.most_confident(y[scored.rows], said, label, right, count)
        return [_example(rows.iloc[scored.rows[place]], said[place], profile) for place in places]

    def mistakes(scored: Entry) -> list[dict[str, Any]]:
        count = max(1, MISTAKES // len(classes))
        return [each for label in range(len(classes)) for each in surest(scored, label, False, count)]

    weak = [other for other in table if other.cell is entry.cell and other.test_set == "weak"]
    return Details(
        entry.as_row(classes),
        confusions,
        {
            classes[label]: curves.precision_at_recalls(truth == label, probabilities[:, label])
            for label in drawn
        },
        metrics.reliability(truth, probabilities, goal.positive).round(4).tolist(),
        mistakes(entry),
        [each for other in weak for each in mistakes(other)],
        {
            name: {kind: surest(entry, label, kind == "right", GALLERY) for kind in ("right", "wrong")}
            for label, name in enumerate(classes)
            if "image" in rows
        },
    )


def _example(row: pd.Series, probabilities: np.ndarray, profile: Profile) -> dict[str, Any]:
    return {
        "line": row["line"],
        "label": row["label"],
        "prediction": profile.classes[probabilities.argmax()],
        "probability": float(probabilities.max()),
        "quote": _quote(row, profile),
        "picture": _picture(row["image"]) if "image" in row else None,
    }


def _picture(path: str) -> str:
    image, encoded = open_image(path), io.BytesIO()
    image.thumbnail((160, 160))
    image.save(encoded, "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()


def _quote(row: pd.Series, profile: Profile) -> str:
    if "text" in profile.inputs:
        return str(row["text"][:300] + "…" * (len(row["text"]) > 300))

    def shown(name: str) -> str:
        kind = profile.inputs[name].kind.name
        if pd.isna(row[name]):
            return "missing"
        if kind == "date":
            return f"{pd.Timestamp(row[name], unit='s'):%Y-%m-%d}"
        return f"{row[name]:.4g}" if kind == "number" else str(row[name])

    names = profile.table_columns
    quoted = [f"{profile.inputs[name].source} = {shown(name)}" for name in names[:COLUMNS_QUOTED]]
    return ", ".join(quoted + ["…"] * (len(names) > COLUMNS_QUOTED))


def by_length(table: list[Entry], tested: pd.DataFrame, y: np.ndarray) -> dict[str, list[tuple[int, float]]]:
    """Accuracy against the rows in a passage, for each experiment's best cell. The recommended one is first."""
    passages = {length: found for length in LENGTHS if len(found := runs(tested, length)) >= FEWEST_PASSAGES}
    curves: dict[str, list[tuple[int, float]]] = {}
    for entry in sorted(table, key=lambda entry: -(entry.cell.validation or -np.inf)):
        if (
            entry.test_set == "test"
            and entry.probabilities is not None
            and entry.track
            and entry.experiment not in curves
        ):
            said, truth = entry.probabilities[0], y[entry.rows]
            curves[entry.experiment] = [
                (length, round(float((vote(said[found]).argmax(axis=1) == truth[found[:, 0]]).mean()), 4))
                for length, found in passages.items()
            ]
    return curves if len(passages) > 1 else {}
