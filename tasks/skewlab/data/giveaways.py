"""Columns that would let a model look good without learning: ids, and copies of the label."""

import re

import numpy as np
import pandas as pd

from skewlab.data.values import Kind

_ID_NAME = re.compile(r"(^|[\W_])(id|uuid|guid|index|idx|row|key)$|^unnamed|^(no|nr|#)\.?$")
MIN_ROWS = 20


def giveaway(column: pd.Series, kind: Kind, labels: pd.Series) -> str | None:
    """Why a model must not be trained on this column, if there is a reason. Rows are in file order."""
    if len(column) < MIN_ROWS:
        return None
    if copies_label(column, kind, labels):
        return "a copy of the label"
    return _identifier(column.dropna(), kind)


def _identifier(column: pd.Series, kind: Kind) -> str | None:
    distinct = column.nunique()
    named = bool(_ID_NAME.search(str(column.name)))
    if kind.name == "category":
        present = int((column != "").sum())
        return "an id" if distinct >= MIN_ROWS and distinct > (0.5 if named else 0.9) * present else None
    if kind.name != "number" or distinct < MIN_ROWS or (column % 1 != 0).any():
        return None
    if named and distinct > 0.5 * len(column):
        return "an id"
    if distinct == len(column) and column.max() - column.min() < 1.5 * len(column):
        return "a row number"
    # Hours, days and minutes count up too, but only to 60.
    steps = np.diff(column.to_numpy())
    return (
        "a row number" if distinct > 60 and (steps == 1).mean() > 0.5 and (steps > 0).mean() > 0.9 else None
    )


def copies_label(column: pd.Series, kind: Kind, labels: pd.Series) -> bool:
    y, classes = pd.factorize(labels)
    if len(classes) < 2:
        return False
    codes, values = pd.factorize(column, use_na_sentinel=False)
    if len(values) <= max(len(column) / 10, len(classes)):
        counts = np.bincount(codes * len(classes) + y, minlength=len(values) * len(classes))
        counts = counts.reshape(len(values), len(classes))
        guess = counts.argmax(axis=1)[codes]
        # Recall per class, since in skewed data any column predicts the majority.
        return bool(np.mean(np.bincount(y, guess == y) / np.bincount(y)) >= 0.99)
    if kind.name != "number":
        return False
    # The label with a little noise added: the class explains nearly all of the variance.
    return bool((column - column.groupby(y).transform("mean")).var() < 0.005 * column.var())
