"""Rows that follow each other in a text, scored as one."""

import numpy as np
import pandas as pd
from scipy import special

FLOOR = 1e-4  # one row cannot veto a class


def runs(rows: pd.DataFrame, length: int) -> np.ndarray:
    """Positions in `rows`, `length` to a line: consecutive lines of one group and class, without overlap."""
    order = np.argsort(rows["line"].to_numpy(), kind="stable")
    kept = rows.filter(["group", "label"]).iloc[order]
    joined = (kept == kept.shift()).all(axis=1).to_numpy() & (rows["line"].iloc[order].diff() == 1).to_numpy()
    place = np.arange(len(order))
    within = place - np.maximum.accumulate(np.where(joined, 0, place))
    ends = place[within % length == length - 1]
    return np.asarray(order[ends[:, None] + np.arange(1 - length, 1)])


def vote(probabilities: np.ndarray) -> np.ndarray:
    """From (..., row, class) to (..., class): the geometric mean, sharpened by the root of the row count.

    A product would treat the rows as independent, and be certain of every book.
    """
    mean = np.log(np.maximum(probabilities, FLOOR)).mean(axis=-2)
    return np.asarray(special.softmax(mean * np.sqrt(probabilities.shape[-2]), axis=-1), np.float32)
