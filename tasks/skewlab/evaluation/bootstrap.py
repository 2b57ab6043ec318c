"""Intervals from a bootstrap over groups. All cells see the same resamples, so differences are paired."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skewlab.evaluation.metrics import RANKING, Goal

DRAWS = 1000
LEVEL = 0.95
# Beyond this many groups, random bundles of them are resampled: the same variance at a fixed cost.
MAX_UNITS = 2000
RANK_STEPS = 256
Key = tuple[str, str]  # an experiment and a strategy


def _resamples(units: int, seed: int) -> np.ndarray:
    # Not the bare seed: data that was generated from the same one would line up with the resamples.
    draws = np.random.default_rng([seed, DRAWS]).multinomial(units, np.full(units, 1 / units), DRAWS)
    return np.vstack([np.ones(units), draws]).T.copy()


def mean_draws(values: np.ndarray, seed: int) -> np.ndarray:
    """The mean of independent values, and then of their resamples."""
    unit = np.arange(len(values)) % MAX_UNITS
    weights = _resamples(int(unit.max()) + 1, seed)
    return np.asarray(np.bincount(unit, values) @ weights / (np.bincount(unit) @ weights))


class Bootstrap:
    """Methods return an array whose first entry is for the rows as they are, and the rest for resamples."""

    def __init__(self, y: np.ndarray, group: np.ndarray, classes: int, seed: int) -> None:
        self.y, self.classes = y, classes
        self.unit = pd.factorize(group, sort=True)[0] % MAX_UNITS
        self.weights = _resamples(int(self.unit.max()) + 1, seed)

    def _counts(self, cell: np.ndarray, cells: int) -> np.ndarray:
        per_unit = sparse.csr_matrix(
            (np.ones(len(cell)), (cell, self.unit)), shape=(cells, len(self.weights))
        )
        return np.asarray((per_unit @ self.weights).T)

    def confusions(self, predicted: np.ndarray) -> np.ndarray:
        return self._counts(self.y * self.classes + predicted, self.classes**2).reshape(
            -1, self.classes, self.classes
        )

    def objective(self, goal: Goal, probabilities: np.ndarray, confusions: np.ndarray) -> np.ndarray:
        if goal.metric not in RANKING:
            return goal.of_decisions(confusions)
        areas = [
            self._area(goal.metric, label, probabilities[:, label]) for label in goal.ranked_classes(self.y)
        ]
        if not areas:
            return np.full(DRAWS + 1, np.nan)
        with warnings.catch_warnings(action="ignore"):  # a resample may have no row of a rare class
            binned = np.nanmean(areas, axis=0)
        return np.asarray(np.clip(binned - binned[0] + goal.auc(goal.metric, self.y, probabilities), 0, 1))

    def _area(self, name: str, label: int, scores: np.ndarray) -> np.ndarray:
        """An AUC from scores binned at the positives' quantiles, which spares a sort per resample."""
        is_positive = self.y == label
        edges = np.unique(np.quantile(scores[is_positive], np.linspace(0, 1, RANK_STEPS), method="lower"))
        # Odd steps hold the scores equal to an edge, and even steps those between two.
        step = np.searchsorted(edges, scores, "left") + np.searchsorted(edges, scores, "right")
        counts = self._counts(2 * step + is_positive, 4 * len(edges) + 2)
        negatives, positives = counts[:, ::2][:, ::-1], counts[:, 1::2][:, ::-1]
        found, alarms = positives.cumsum(axis=1), negatives.cumsum(axis=1)
        with np.errstate(invalid="ignore"):
            if name == "roc_auc":
                height = 1 - (alarms - negatives / 2) / alarms[:, -1:]
            else:
                height = found / np.maximum(found + alarms, 1)
            return np.asarray((positives * height).sum(axis=1) / found[:, -1])


def interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.nanquantile(values[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(min(low, values[0])), float(max(high, values[0]))


def joint_intervals(values: list[np.ndarray]) -> list[tuple[float, float]]:
    """Intervals that all hold at once (the max-t method), so that many comparisons do not find a false winner."""
    if not values:
        return []
    stacked = np.stack(values)
    deviations = np.nan_to_num(stacked[:, 1:] - stacked[:, :1])
    spread = deviations.std(axis=1)
    worst = (abs(deviations) / np.where(spread > 1e-12, spread, np.inf)[:, None]).max(axis=0)
    margins = np.quantile(worst, LEVEL) * spread
    return [
        (float(value - margin), float(value + margin))
        for value, margin in zip(stacked[:, 0], margins, strict=True)
    ]


def verdict(low: float, high: float, sign: int = 1) -> str:
    """What an interval for a difference says. `sign` is -1 where less is better."""
    if not (low > 1e-9 or high < -1e-9):
        return "within noise"
    return "better" if sign * low > 0 else "worse"


def compare(
    column: str, against: Mapping[Key, Key | None], draws: Mapping[Key, np.ndarray], sign: int = 1
) -> dict[Key, dict[str, Any]]:
    """A family of paired comparisons, as each cell's columns of the table. `against` names each cell's rival."""
    gains = {
        key: draws[key] - draws[other]
        for key, other in against.items()
        if other is not None and other != key and other in draws
    }
    return {
        key: {column: verdict(low, high, sign)}
        | ({"gain": gain[0], "gain_low": low, "gain_high": high} if column == "versus_none" else {})
        for (key, gain), (low, high) in zip(gains.items(), joint_intervals([*gains.values()]), strict=True)
    }
