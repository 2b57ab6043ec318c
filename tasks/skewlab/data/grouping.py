"""Which rows must stay together: copies, near copies and the user's groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skewlab.data.duplicates import components, equal_links
from skewlab.data.plan import seeded_hash


@dataclass
class Grouping:
    key: np.ndarray  # a seeded hash per row, shared within a group
    left_out: np.ndarray


def group_rows(
    rows: pd.DataFrame, copies: np.ndarray, y: np.ndarray, side: np.ndarray | None, folds: int, seed: int
) -> Grouping:
    """`side` ranks the rows where the split is given. The highest, the test rows, are never left out."""
    count, limit = len(rows), max(len(rows) / (2 * folds), 10)
    crowd, keys = components(count, copies), rows["id"].to_numpy()
    left_out = np.zeros(count, bool)
    if side is None:
        # A crowd of copies that would fill half a fold keeps one row of each class.
        left_out = _oversize(crowd, limit) & pd.DataFrame({"crowd": crowd, "y": y}).duplicated().to_numpy()
    links = equal_links(crowd)
    if "group" in rows:
        named = (rows["group"] != "").to_numpy() & ~left_out
        # Keyed by its name, a group stays in place when it gains rows.
        keys = np.where(named, pd.util.hash_pandas_object(rows["group"], index=False).to_numpy(), keys)
        mates = equal_links(rows["group"], named)
        # Copies can chain most groups into one. There, a text stays in one group and leaves the others.
        chained = _oversize(components(count, np.concatenate([links, mates])), limit) & ~left_out
        order = np.argsort(left_out if side is None else -side, kind="stable")
        home = pd.Series(keys[order]).groupby(crowd[order]).transform("first").to_numpy()[np.argsort(order)]
        strays = chained & named & (keys != home)
        left_out = left_out | (strays if side is None else strays & (side < side.max()))
        links = np.concatenate([equal_links(crowd, ~strays), mates])
    smallest = pd.Series(keys).groupby(components(count, links)).transform("min")
    return Grouping(seeded_hash(smallest.to_numpy(), seed), left_out)


def _oversize(component: np.ndarray, limit: float) -> np.ndarray:
    return np.asarray(np.bincount(component)[component] > limit)
