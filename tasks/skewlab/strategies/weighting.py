"""Strategies that change how much each row's loss counts."""

import numpy as np
from pydantic import Field

from skewlab.base.errors import NotApplicable
from skewlab.strategies.base import Fit, Log, Predictor, Strategy, TrainingSet


class ClassWeight(Strategy):
    """Weights in inverse proportion to class size, raised to `power`."""

    power: float = Field(1.0, gt=0, le=2)

    def class_weights(self, counts: np.ndarray) -> np.ndarray:
        return counts**-self.power

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        weights = self.class_weights(np.maximum(np.bincount(data.y, data.weights), 1.0))[data.y]
        if data.weights is not None:
            weights = weights * data.weights
        # A mean of one leaves the strength of the model's regularisation as it was.
        return rest(data.changed(weights=weights / weights.mean()))


class ClassBalanced(ClassWeight):
    """Weights by the effective number of rows (Cui et al. 2019), which saturates for large classes."""

    beta: float = Field(0.999, gt=0, lt=1)

    def class_weights(self, counts: np.ndarray) -> np.ndarray:
        return super().class_weights((1 - self.beta**counts) / (1 - self.beta))


class Focal(Strategy):
    """The focal loss (Lin et al. 2017): rows that the model already gets right count for less."""

    gamma: float = Field(2.0, gt=0)

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        return rest(data.changed(focus=self.gamma))


class SoftLabels(Strategy):
    """Trains on each row's shares of the classes: a copy per class, weighted by its share."""

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        if data.soft is None:
            raise NotApplicable(
                "it needs `data.scores`, and must come before steps that make new rows or classes"
            )
        rows, labels = np.nonzero(data.soft)
        weights = data.soft[rows, labels] * (1 if data.weights is None else data.weights[rows])
        return rest(data.take(rows).changed(y=labels, weights=weights, origin=None))
