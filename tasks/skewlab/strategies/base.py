"""A strategy either changes how a model is fitted, or moves the decision of a fitted one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from skewlab.base.settings import Settings

Utility = Callable[[np.ndarray], np.ndarray]  # of confusion matrices (..., true, predicted); higher is better


class Predictor(Protocol):
    def probabilities(self, X: Any) -> np.ndarray:
        """A row per row of `X`, and a column per class."""


@dataclass(frozen=True)
class TrainingSet:
    X: Any
    y: np.ndarray  # positions in `classes`
    classes: Sequence[str]
    seed: int
    categories: Sequence[slice] = ()
    weights: np.ndarray | None = None
    focus: float = 0.0  # the focal loss's gamma
    origin: np.ndarray | None = None  # equal for rows that a sampler repeated
    watch: "TrainingSet | None" = None  # training rows held back before any strategy, to stop early on
    soft: np.ndarray | None = None  # each row's shares of the classes
    cache: Path | None = None  # for checkpoints
    group: np.ndarray | None = None  # unknown once a sampler has made new rows
    about: Any = None  # what the features tell a model beside their values, such as the vectors of token ids
    # Results that cells with the same first steps share. `changed` starts it afresh.
    shared: dict[str, Any] = field(default_factory=dict)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    def changed(self, **changes: Any) -> "TrainingSet":
        if "y" in changes:
            changes.setdefault("soft", None)
        if len(changes.get("y", self.y)) != len(self.y):
            changes.setdefault("group", None)
        return replace(self, shared={}, **changes)

    def take(self, rows: np.ndarray) -> "TrainingSet":
        weights = None if self.weights is None else self.weights[rows]
        origin = rows if self.origin is None else self.origin[rows]
        soft = None if self.soft is None else self.soft[rows]
        group = None if self.group is None else self.group[rows]
        return self.changed(
            X=self.X[rows], y=self.y[rows], weights=weights, origin=origin, soft=soft, group=group
        )


Fit = Callable[[TrainingSet], Predictor]


@dataclass
class Log:
    """What a cell did to its training rows, for the table."""

    notes: list[str] = field(default_factory=list)
    counts: np.ndarray | None = None  # rows per class after resampling


class Strategy(Settings):
    """A step before or around the fit."""

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        """`rest` runs the remaining steps and the model. Raise `NotApplicable` if this cannot run."""
        raise NotImplementedError


class Decision(Settings):
    """A shift of each class's log-probability, chosen on validation rows. It needs no fit of its own."""

    def shift(self, log_p: np.ndarray, y: np.ndarray, counts: np.ndarray, utility: Utility) -> np.ndarray:
        """`counts` are the training rows per class, before resampling."""
        raise NotImplementedError


def log_probabilities(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-9), dtype=np.float64)


def shifted(probabilities: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Probabilities whose largest is the shifted decision."""
    scaled = np.exp(log_probabilities(probabilities) + shift - shift.max())
    return np.asarray(scaled / scaled.sum(axis=1, keepdims=True), np.float32)
