"""Late fusion: a weighted vote of two experiments."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from skewlab.base.errors import NotApplicable
from skewlab.models.base import Configured, require_numbers, require_plain_loss
from skewlab.strategies.base import Predictor, TrainingSet


class LateFusion(Configured):
    """For a stack of two experiments: a weight for each, and a bias per class. It cannot overfit much."""

    bias: bool = True  # off where each class has so few groups that a bias would learn their quirks

    def fit(self, data: TrainingSet) -> Predictor:
        require_numbers(data)
        require_plain_loss(data)
        classes = len(data.classes)
        if sparse.issparse(data.X) or data.X.shape[1] != 2 * classes:
            raise NotApplicable("it weighs two `experiments` of a stack, and reads no features")
        said, truth = data.X.reshape(-1, 2, classes), np.eye(classes)[data.y]
        share = np.ones(len(said)) if data.weights is None else data.weights
        share = (share / share.sum())[:, None]

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = special.log_softmax(Weighted(values).logits(said), axis=1)
            error = (np.exp(log_p) - truth) * share
            slope = np.concatenate([np.einsum("ric,rc->i", said, error), error.sum(axis=0)])
            return -(log_p * truth * share).sum() + values @ values / len(said) / 2, slope + values / len(
                said
            )

        bounds = [(0, None)] * 2 + [(None, None) if self.bias else (0, 0)] * classes
        return Weighted(
            optimize.minimize(loss, np.r_[0.5, 0.5, np.zeros(classes)], jac=True, bounds=bounds).x
        )


@dataclass
class Weighted:
    values: np.ndarray  # the two weights, then the biases

    def logits(self, said: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ric,i->rc", said, self.values[:2]) + self.values[2:])

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(special.softmax(self.logits(X.reshape(len(X), 2, -1)), axis=1))
