"""Counts that describe a study's rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from skewlab.base.params import Data
from skewlab.data.rows import Profile

MOST_BARS = 18
EDGES = np.array([0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000])


def explore(
    rows: pd.DataFrame, profile: Profile, data: Data, features: Iterable[dict[str, Any]]
) -> dict[str, dict[str, int]]:
    """Bars by title. `features` are the statuses that the `features` stages wrote."""
    charts = {}
    if "split" in rows and len(counts := rows.groupby(["split", "label"]).size()) <= MOST_BARS:
        charts["Labels per split"] = {f"{side}: {label}": count for (side, label), count in counts.items()}
    if "text" in rows:
        charts["Words per text"] = _binned(np.bincount(rows["text"].str.count(r"\S+")))
    if "group" in rows:
        sizes = rows["group"][rows["group"] != ""].value_counts()
        noun = "Images" if "image" in profile.inputs else "Rows"
        charts[f"{noun} per {data.group}"] = _binned(np.bincount(sizes))
    for status in features:
        charts |= {title: _binned(np.array(counts)) for title, counts in status.get("counts", {}).items()}
    return {title: bars for title, bars in charts.items() if bars}


def _binned(counts: np.ndarray) -> dict[str, int]:
    """`counts[n]` is how many have the value n."""
    bars = {}
    for low, high in zip(EDGES, [*EDGES[1:], None], strict=True):
        name = (
            f"{low:,} or more"
            if high is None
            else f"{low}"
            if high == low + 1
            else f"{low:,} to {high - 1:,}"
        )
        if counts[:high].any() and counts[low:].any():
            bars[name] = int(counts[low:high].sum())
    return bars
