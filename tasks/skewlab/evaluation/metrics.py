"""Scores. Those of decisions take any stack of confusion matrices, so a bootstrap is one call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from skewlab.base.errors import SkewlabError
from skewlab.base.params import OF_POSITIVE_CLASS, Objective
from skewlab.data.rows import find_class

CALIBRATION_BINS = 10
BELOW_FLOOR = "misses the floor"


def confusion(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts with the true class down and the predicted class across."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.asarray(top / np.where(bottom == 0, 1, bottom))


def _hits(matrix: np.ndarray) -> np.ndarray:
    return np.diagonal(matrix, axis1=-2, axis2=-1)


def recall(matrix: np.ndarray) -> np.ndarray:
    return _ratio(_hits(matrix), matrix.sum(-1))


def precision(matrix: np.ndarray) -> np.ndarray:
    return _ratio(_hits(matrix), matrix.sum(-2))


def f1(matrix: np.ndarray) -> np.ndarray:
    return _ratio(2 * _hits(matrix), matrix.sum(-1) + matrix.sum(-2))


def _macro(per_class: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The mean over the classes that have rows."""
    present = matrix.sum(-1) > 0
    return _ratio((per_class * present).sum(-1), present.sum(-1))


def _g_mean(matrix: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.exp(_macro(np.log(np.where(matrix.sum(-1) > 0, recall(matrix), 1)), matrix))


def _mcc(matrix: np.ndarray) -> np.ndarray:
    true, predicted = matrix.sum(-1).astype(float), matrix.sum(-2).astype(float)
    total = true.sum(-1)
    spread = (total**2 - (true**2).sum(-1)) * (total**2 - (predicted**2).sum(-1))
    return _ratio(_hits(matrix).sum(-1) * total - (true * predicted).sum(-1), np.sqrt(np.maximum(spread, 0)))


OVERALL: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "accuracy": lambda matrix: _ratio(_hits(matrix).sum(-1), matrix.sum((-2, -1))),
    "balanced_accuracy": lambda matrix: _macro(recall(matrix), matrix),
    "macro_f1": lambda matrix: _macro(f1(matrix), matrix),
    "weighted_f1": lambda matrix: _ratio((f1(matrix) * matrix.sum(-1)).sum(-1), matrix.sum((-2, -1))),
    "mcc": _mcc,
    "g_mean": _g_mean,
}
PER_CLASS = {"recall": recall, "precision": precision, "f1": f1}
RANKING = {"roc_auc": roc_auc_score, "pr_auc": average_precision_score}


def reliability(y: np.ndarray, probabilities: np.ndarray, positive: int | None) -> np.ndarray:
    """Per bin of stated probability: its rows, their mean probability, and how often it came true.

    With two classes the probability is the positive class's, and with more it is the predicted class's.
    """
    about = positive if positive is not None and probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    stated = probabilities[np.arange(len(y)), about]
    bins = np.minimum((stated * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    rows = np.bincount(bins)
    means = [_ratio(np.bincount(bins, values), rows) for values in (stated, y == about)]
    return np.column_stack([rows, *means])[rows > 0]


def calibration(y: np.ndarray, probabilities: np.ndarray, positive: int | None) -> dict[str, float]:
    rows, stated, observed = reliability(y, probabilities, positive).T
    squares = np.square(probabilities, dtype=float).sum(axis=1) - 2 * probabilities[np.arange(len(y)), y] + 1
    return {
        "calibration_error": np.average(abs(stated - observed), weights=rows),
        "brier": squares.mean() / 2,
    }


@dataclass(frozen=True)
class Goal:
    """A study's objective, with its class names resolved."""

    metric: str
    positive: int | None = None
    floor: float | None = None
    costs: np.ndarray | None = None

    @classmethod
    def of(cls, objective: Objective, classes: list[str], counts: np.ndarray) -> Self:
        def place(name: str) -> int:
            return classes.index(find_class(name, classes))

        positive = None if objective.positive is None else place(objective.positive)
        if positive is None and len(classes) == 2:
            positive = int(counts[1] <= counts[0])
        if positive is None and objective.metric in OF_POSITIVE_CLASS:
            raise SkewlabError(f"`metric: {objective.metric}` is about one class. Name it as `positive`.")
        costs = 1 - np.eye(len(classes))
        for true, row in objective.costs.items():
            for predicted, cost in row.items():
                costs[place(true), place(predicted)] = cost
        return cls(objective.metric, positive, objective.min_precision, costs)

    @property
    def sign(self) -> int:
        return -1 if self.metric == "cost" else 1

    def of_decisions(self, matrix: np.ndarray) -> np.ndarray:
        """The metric. An AUC says nothing about decisions, so macro-F1 places those."""
        if self.metric == "cost":
            return _ratio((matrix * self.costs).sum((-2, -1)), matrix.sum((-2, -1)))
        if self.metric in PER_CLASS:
            return PER_CLASS[self.metric](matrix)[..., self.positive]
        return OVERALL.get(self.metric, OVERALL["macro_f1"])(matrix)

    def utility(self, matrix: np.ndarray) -> np.ndarray:
        """Higher is better. Whatever misses the precision floor ranks below all that meet it."""
        value = self.sign * self.of_decisions(matrix)
        if self.floor is None:
            return value
        # A threshold set right at the floor misses it on half of all test sets, so a standard error is kept.
        reached, flagged = precision(matrix)[..., self.positive], matrix.sum(-2)[..., self.positive]
        slack = reached - np.sqrt(_ratio(reached * (1 - reached), flagged)) - self.floor
        return np.where(slack >= 0, value, slack)

    def misses_floor(self, precisions: np.ndarray) -> bool:
        return self.floor is not None and bool(precisions[self.positive] < self.floor)

    def ranked_classes(self, y: np.ndarray) -> list[int]:
        """The classes whose one-against-the-rest AUCs are averaged."""
        present = np.unique(y).tolist()
        return [label for label in present if len(present) > 1 and self.positive in (None, label)]

    def auc(self, name: str, y: np.ndarray, probabilities: np.ndarray) -> float:
        areas = [RANKING[name](y == label, probabilities[:, label]) for label in self.ranked_classes(y)]
        return float(np.mean(areas)) if areas else np.nan

    def merit(self, y: np.ndarray, probabilities: np.ndarray) -> float:
        """What choices maximise on validation rows."""
        if self.metric in RANKING:
            return float(np.nan_to_num(self.auc(self.metric, y, probabilities)))
        return float(self.utility(confusion(y, probabilities.argmax(axis=1), probabilities.shape[1])))
