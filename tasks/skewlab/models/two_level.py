"""Models in which a second classifier reads what a first one said of rows that it had not seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse
from sklearn.preprocessing import normalize

from skewlab.base.errors import NotApplicable
from skewlab.data.plan import stratified_parts
from skewlab.features.faces import Slots
from skewlab.models.base import Configured
from skewlab.models.classic import Fitted, Imported, LinearSvm, Logistic
from skewlab.strategies.base import Predictor, TrainingSet

FOLDS = 4
Summary = Callable[[Any], np.ndarray]


@dataclass
class Summarised:
    summary: Summary
    head: Predictor

    def probabilities(self, X: Any) -> np.ndarray:
        return self.head.probabilities(self.summary(X))


class TwoLevel(Configured):
    """A new one writes `first`. The MLP on top learns from out-of-fold summaries."""

    hidden: tuple[PositiveInt, ...] = (16,)

    def first(self, data: TrainingSet) -> Summary:
        raise NotImplementedError

    def fit(self, data: TrainingSet) -> Predictor:
        summary = self.first(data)
        group = np.arange(len(data.y), dtype=np.uint64) if data.group is None else data.group
        part, held_out = stratified_parts(group, data.y, FOLDS, salt=4), summary(data.X)
        for held in (part == number for number in np.unique(part)):
            held_out[held] = self.first(data.take(np.flatnonzero(~held)))(data.X[held])
        options = {"hidden_layer_sizes": self.hidden, "learning_rate_init": 0.01, "tol": 1e-3}
        head = Imported("sklearn.neural_network.MLPClassifier", options)
        return Summarised(summary, head.fit(data.changed(X=held_out, categories=())))


class SvmEmbedding(TwoLevel):
    """A word's vector is its weight for each class in a linear SVM, and a text is the mean of its words."""

    def first(self, data: TrainingSet) -> Summary:
        if not sparse.issparse(data.X):
            raise NotApplicable("it makes a vector for each word, so it needs the `word_tfidf` features")
        fitted = LinearSvm({}).fit(data)
        assert isinstance(fitted, Fitted)
        weights, seen = fitted.estimator.coef_.T + fitted.estimator.intercept_, fitted.estimator.classes_
        table = np.zeros((data.X.shape[1], len(data.classes)))
        table[:, seen] = np.hstack([-weights, weights]) if len(seen) == 2 else weights
        return MeanOfWords(table - table.mean(axis=0))


@dataclass
class MeanOfWords:
    table: np.ndarray

    def __call__(self, X: Any) -> np.ndarray:
        return np.asarray(normalize(X.sign(), "l1") @ self.table / (self.table.std() or 1))


class FaceCounts(TwoLevel):
    """Each face is classified, having learnt from its image's label. The MLP reads the counts per class."""

    C: PositiveFloat = 1.0

    def first(self, data: TrainingSet) -> Summary:
        if not isinstance(data.about, Slots):
            raise NotApplicable("it reads each face alone, so it needs the `faces` features")
        row, faces = data.about.filled(data.X)
        if len(np.unique(data.y[row])) < 2:
            raise NotApplicable("fewer than two classes have a face in their training images")
        # Balanced, or nearly every face would be counted for the largest class.
        each = data.take(row).changed(X=faces, weights=None, origin=None)
        return Counts(
            data.about, Logistic({"C": self.C, "class_weight": "balanced"}).fit(each), len(data.classes)
        )


@dataclass
class Counts:
    slots: Slots
    classifier: Predictor
    classes: int

    def __call__(self, X: np.ndarray) -> np.ndarray:
        (row, faces), counts = self.slots.filled(X), np.zeros((len(X), self.classes))
        if len(row):
            np.add.at(counts, (row, self.classifier.probabilities(faces).argmax(axis=1)), 1)
        return counts
