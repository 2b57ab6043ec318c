"""A multilayer perceptron on Keras. Without hidden layers it is a linear head that takes any loss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse, special

from skewlab.base.errors import SkewlabError
from skewlab.base.networks import tensorflow
from skewlab.base.settings import Settings
from skewlab.models.base import Model
from skewlab.strategies.base import Predictor, TrainingSet

STEPS_PER_EPOCH = 25  # at least: a small training set is gone through several times


@dataclass
class Perceptron:
    """The fitted weights. Predicting with them does not need TensorFlow, which takes seconds to import."""

    weights: list[np.ndarray]

    def probabilities(self, X: Any) -> np.ndarray:
        for kernel, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            X = np.maximum(X @ kernel + bias, 0)
        return np.asarray(special.softmax(X @ self.weights[-2] + self.weights[-1], axis=1))


class Mlp(Settings, Model):
    stops_early: ClassVar[bool] = True
    hidden: tuple[PositiveInt, ...] = (128,)
    dropout: float = Field(0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.003
    weight_decay: float = Field(0.01, ge=0)
    batch_size: PositiveInt = 128
    epochs: PositiveInt = 60  # at most
    patience: PositiveInt = 5

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        return cls.parse(options, "options of mlp")

    def fit(self, data: TrainingSet) -> Predictor:
        network, run = self._compiled(data)
        X = data.X.astype(np.float32)
        weights = (
            np.ones(len(data.y), np.float32) if data.weights is None else data.weights.astype(np.float32)
        )
        random = np.random.default_rng(data.seed)
        size = min(self.batch_size, len(data.y))
        passes = -(-STEPS_PER_EPOCH * size // len(data.y))
        best, lowest, waited = Perceptron([]), np.inf, 0
        for _ in range(self.epochs):
            order = np.concatenate([random.permutation(len(data.y)) for _ in range(passes)])
            for batch in order[: len(order) // size * size].reshape(-1, size):
                loss = run(_tensor(X[batch]), data.y[batch], weights[batch])
            current = Perceptron(network.get_weights())
            watched = watched_loss(current, data) if data.watch else -np.inf
            if np.isnan(watched) or not np.isfinite(loss):
                raise SkewlabError("the loss became NaN; lower `learning_rate`")
            best, lowest, waited = (current, watched, 0) if watched <= lowest else (best, lowest, waited + 1)
            if waited == self.patience:
                break
        return best

    def _compiled(self, data: TrainingSet) -> tuple[Any, Any]:
        tf = tensorflow(threads=1)  # fits run side by side, one to a core
        import keras

        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(data.seed)  # Python's generator too, from which Keras seeds its layers
        layers = [keras.Input((data.X.shape[1],), sparse=sparse.issparse(data.X))]
        for width in self.hidden:
            layers += [keras.layers.Dense(width, "relu"), keras.layers.Dropout(self.dropout)]
        network = keras.Sequential([*layers, keras.layers.Dense(len(data.classes))])
        optimizer = keras.optimizers.AdamW(self.learning_rate, self.weight_decay)
        optimizer.build(network.trainable_variables)
        # With a gamma of zero, the focal loss is cross-entropy.
        focal = keras.losses.CategoricalFocalCrossentropy(alpha=1.0, gamma=data.focus, from_logits=True)

        def step(X: Any, y: Any, weights: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = focal(tf.one_hot(y, len(data.classes)), network(X, training=True), weights)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))
            return loss

        return network, tf.function(step, autograph=False, reduce_retracing=True)


def watched_loss(predictor: Predictor, data: TrainingSet) -> float:
    """The training loss on the held-back rows, with classes weighted as the strategy weights them."""
    assert data.watch is not None
    watch = data.watch
    emphasis = np.bincount(data.y, data.weights, len(data.classes)) / np.maximum(watch.counts, 1)
    right = np.clip(predictor.probabilities(watch.X)[np.arange(len(watch.y)), watch.y], 1e-7, 1)
    return float(np.average(-((1 - right) ** data.focus) * np.log(right), weights=emphasis[watch.y]))


def _tensor(X: Any) -> Any:
    if not sparse.issparse(X):
        return X
    entries = X.tocoo()
    return tensorflow(threads=1).SparseTensor(
        np.column_stack([entries.row, entries.col]).astype(np.int64), entries.data, X.shape
    )
