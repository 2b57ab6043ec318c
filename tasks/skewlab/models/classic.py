"""Models from scikit-learn and imbalanced-learn. Their options are the estimator's own parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from skewlab.base.errors import NotApplicable, SkewlabError
from skewlab.base.registry import configured, import_class
from skewlab.models.base import Model, require_numbers, require_plain_loss
from skewlab.strategies.base import Predictor, TrainingSet

NARROW = 8  # categories of a column


@dataclass
class Fitted:
    estimator: Any
    classes: int

    def probabilities(self, X: Any) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            seen = self.estimator.predict_proba(X)
        else:
            margins = self.estimator.decision_function(X)
            margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
            # A squared-hinge margin estimates 2p - 1 (Zhang 2004). A soft floor keeps the rows' order.
            seen = special.softmax(np.log(np.logaddexp(0, 4 * (np.maximum(margins, -100) + 1))), axis=1)
        probabilities = np.zeros((X.shape[0], self.classes))
        probabilities[:, self.estimator.classes_] = seen
        return probabilities


class Estimator(Model):
    """A new scikit-learn model names its class in `path`, and may override `defaults`."""

    path: str
    weights_are_repeats: ClassVar[bool] = False  # a weight of 3 gives the same fit as 3 copies

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = dict(options)
        estimator = configured(import_class(self.path, "fit", "classifier"), options)
        if not is_classifier(estimator):
            raise SkewlabError(f"{self.path} is not a classifier.")
        try:
            estimator._validate_params()
        except AttributeError:
            pass  # only scikit-learn's own estimators declare what their parameters may be
        except ValueError as error:
            raise SkewlabError(str(error)) from None

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        return cls(options)

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        return {}

    def estimator(self, data: TrainingSet) -> Any:
        kind = import_class(self.path, "fit", "classifier")
        return configured(kind, self.options, random_state=data.seed, **self.defaults(data))

    def fit(self, data: TrainingSet) -> Predictor:
        require_numbers(data)
        require_plain_loss(data)
        if self.weights_are_repeats and data.origin is not None:
            _, first, copies = np.unique(data.origin, return_index=True, return_counts=True)
            data = data.take(first)
            data = data.changed(weights=copies * (1.0 if data.weights is None else data.weights))
        estimator = self.estimator(data)
        name = type(estimator).__name__
        if sparse.issparse(data.X) and not get_tags(estimator).input_tags.sparse:
            raise NotApplicable(f"{name} does not take sparse features, such as TF-IDF")
        if not hasattr(estimator, "predict_proba") and not hasattr(estimator, "decision_function"):
            raise NotApplicable(f"{name} gives neither probabilities nor margins")
        if data.weights is not None and not has_fit_parameter(estimator, "sample_weight"):
            raise NotApplicable(f"{name} does not take weights")
        weighting = {} if data.weights is None else {"sample_weight": data.weights}
        return Fitted(estimator.fit(data.X, data.y, **weighting), len(data.classes))


class Logistic(Estimator):
    path = "sklearn.linear_model.LogisticRegression"
    weights_are_repeats = True

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        if self.options.get("l1_ratio") or "solver" in self.options:
            return {"solver": "saga", "max_iter": 1000}
        # On TF-IDF, Newton's method converges in a third of the time that L-BFGS takes to give up.
        # The tolerance is on the mean gradient, to which a rare term adds less as rows are added.
        return {
            "solver": "newton-cg",
            "tol": min(5e-4, 25 / len(data.y)) if sparse.issparse(data.X) else 1e-4,
        }


class LinearSvm(Estimator):
    path = "sklearn.svm.LinearSVC"
    weights_are_repeats = True

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        return {"C": 0.25, "tol": 0.01, "dual": True} if sparse.issparse(data.X) else {}


class NaiveBayes(Estimator):
    """Multinomial for TF-IDF, and Gaussian for dense features, which can be negative."""

    path = "sklearn.naive_bayes.MultinomialNB"
    weights_are_repeats = True

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        return {"alpha": 0.3}

    def estimator(self, data: TrainingSet) -> Any:
        if sparse.issparse(data.X):
            if data.X.data.min(initial=0) < 0:
                raise NotApplicable("naive Bayes takes counts or measurements, not both at once")
            return super().estimator(data)
        if self.options:
            raise NotApplicable("on dense features naive Bayes is Gaussian, and has no options")
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(var_smoothing=1e-3)


class RandomForest(Estimator):
    path = "sklearn.ensemble.RandomForestClassifier"


class BalancedForest(Estimator):
    path = "imblearn.ensemble.BalancedRandomForestClassifier"

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        return {"sampling_strategy": "all", "replacement": True, "bootstrap": False}


@dataclass
class OnCodes:
    blocks: list[slice]
    model: Predictor

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.model.probabilities(_coded(X, self.blocks))


def _coded(X: np.ndarray, blocks: list[slice]) -> np.ndarray:
    """A number in front for each one-hot block, which is missing for a new category. Then the other columns."""
    codes = [np.where(X[:, block].any(axis=1), X[:, block].argmax(axis=1), np.nan) for block in blocks]
    return np.column_stack([*codes, np.delete(X, np.r_[tuple(blocks)], axis=1)])


class GradientBoosting(Estimator):
    path = "sklearn.ensemble.HistGradientBoostingClassifier"

    def fit(self, data: TrainingSet) -> Predictor:
        """Its time grows with the columns, so it reads a wide category as one."""
        blocks = [block for block in data.categories if NARROW < block.stop - block.start < 256]
        if not blocks or sparse.issparse(data.X):
            return super().fit(data)
        return OnCodes(blocks, super().fit(data.changed(X=_coded(data.X, blocks), categories=())))

    def defaults(self, data: TrainingSet) -> dict[str, Any]:
        # Its own early stopping splits at random, after resampling, so it would stop on copies.
        # Without a penalty, a leaf with a few rare rows takes an enormous step.
        leaf = int(np.clip(len(data.y) // 20, 1, 20))
        return {
            "early_stopping": False,
            "l2_regularization": 1.0,
            "max_features": 0.5,
            "min_samples_leaf": leaf,
        }


class Imported(Estimator):
    """Any other classifier, by import path."""

    def __init__(self, path: str, options: Mapping[str, Any]) -> None:
        self.path = path
        super().__init__(options)
