"""Models that look for what an author does everywhere, and not for what one book is about."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.preprocessing import StandardScaler, normalize

from skewlab.base.errors import NotApplicable
from skewlab.models.base import Configured, require_numbers, require_plain_loss
from skewlab.models.classic import Fitted, LinearSvm
from skewlab.strategies.base import Predictor, TrainingSet

CHUNK = 10_000
MOST_TERMS = 20_000
SURE_FROM = 10  # rows with a term, below which one group may hold most of them by chance


def _sums(X: Any, labels: np.ndarray, weights: np.ndarray, count: int) -> Any:
    return sparse.csr_matrix((weights, (labels, np.arange(len(labels)))), (count, len(labels))) @ X


class Delta(Configured):
    """Burrows' Delta: the distance from each class's profile, in z-scores. `cosine` is Smith and Aldridge's form."""

    distance: Literal["burrows", "cosine"] = "burrows"

    def fit(self, data: TrainingSet) -> Predictor:
        require_numbers(data)
        require_plain_loss(data)
        if data.X.shape[1] > MOST_TERMS:
            raise NotApplicable("Delta reads a few hundred common words: use the `word_frequencies` features")
        weights = np.ones(len(data.y)) if data.weights is None else data.weights
        totals = np.bincount(data.y, weights, len(data.classes))
        profiles = sparse.csr_matrix(_sums(data.X, data.y, weights / totals[data.y], len(totals))).toarray()
        scale = StandardScaler(with_mean=False).fit(data.X, sample_weight=weights / totals[data.y])
        centre, spread = scale.mean_, scale.scale_
        fitted = Profiles(self.distance, centre, spread, (profiles - centre) / spread, totals > 0)
        sample = np.random.default_rng(data.seed).permutation(len(data.y))[:CHUNK]
        near, y = fitted.nearness(data.X[sample]), data.y[sample]
        unit = near.std(axis=1).mean() or 1

        def loss(sharpness: float) -> float:
            return float(-special.log_softmax(sharpness / unit * near, axis=1)[np.arange(len(y)), y].mean())

        fitted.sharpness = optimize.minimize_scalar(loss, bounds=(0.01, 20)).x / unit
        return fitted


@dataclass
class Profiles:
    distance: str
    centre: np.ndarray
    spread: np.ndarray
    profiles: np.ndarray
    present: np.ndarray
    sharpness: float = 1.0

    def nearness(self, X: Any) -> np.ndarray:
        z = ((X.toarray() if sparse.issparse(X) else X) - self.centre) / self.spread
        if self.distance == "cosine":
            # A row's own length is left in, so that the mean over a passage is the passage's own score.
            return np.asarray(z @ normalize(self.profiles).T)
        return np.asarray(-manhattan_distances(z, self.profiles) / z.shape[1])

    def probabilities(self, X: Any) -> np.ndarray:
        near = np.concatenate([self.nearness(X[at : at + CHUNK]) for at in range(0, X.shape[0], CHUNK)])
        return np.asarray(special.softmax(np.where(self.present, self.sharpness * near, -np.inf), axis=1))


class SpreadSvm(LinearSvm):
    """A linear SVM that trusts a term less, the more one group has it to itself, as a book has its names."""

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        return super().defaults(data) | {"C": 0.45, "tol": 0.3}

    def fit(self, data: TrainingSet) -> Predictor:
        if not sparse.issparse(data.X) or data.group is None:
            raise NotApplicable(
                "it weighs the terms of real texts, so it needs features such as `word_tfidf`"
            )
        group = pd.factorize(data.group)[0]
        has = sparse.csr_matrix(
            (np.ones(data.X.nnz, np.float32), data.X.indices, data.X.indptr), data.X.shape
        )
        rates = _sums(has, group, (1 / np.bincount(group))[group].astype(np.float32), group.max() + 1)
        largest = rates.max(axis=0).toarray().ravel() / np.maximum(
            np.asarray(rates.sum(axis=0)).ravel(), 1e-12
        )
        sure = np.asarray(has.sum(axis=0)).ravel() > SURE_FROM
        del has, rates
        trust = np.sqrt(1.1 - largest * sure).astype(np.float32)
        fitted = super().fit(data.changed(X=_trusted(data.X, trust, np.float64)))
        assert isinstance(fitted, Fitted)
        fitted.estimator.coef_ = np.asfortranarray(
            fitted.estimator.coef_, np.float32
        )  # half the size on disk
        return Spread(trust, fitted)


def _trusted(X: Any, trust: np.ndarray, kind: type) -> Any:
    values = (X.data * trust[X.indices]).astype(kind, copy=False)
    return normalize(sparse.csr_matrix((values, X.indices, X.indptr), X.shape), copy=False)


@dataclass
class Spread:
    trust: np.ndarray
    model: Predictor

    def probabilities(self, X: Any) -> np.ndarray:
        return self.model.probabilities(_trusted(X, self.trust, np.float32))
