"""A multilayer perceptron on Keras. Without hidden layers it is a linear head that takes any loss."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse, special

from skewlab.base.networks import tensorflow
from skewlab.models.base import require_numbers
from skewlab.models.network import Network, Trained
from skewlab.strategies.base import Predictor, TrainingSet


@dataclass
class Perceptron:
    """The fitted weights. Predicting with them does not need TensorFlow, which takes seconds to import."""

    weights: list[np.ndarray]

    def probabilities(self, X: Any) -> np.ndarray:
        for kernel, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            X = np.maximum(X @ kernel + bias, 0)
        return np.asarray(special.softmax(X @ self.weights[-2] + self.weights[-1], axis=1))


class Mlp(Network):
    min_steps: ClassVar[int] = 25
    hidden: tuple[PositiveInt, ...] = (128,)
    dropout: float = Field(0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.003
    weight_decay: float = Field(0.01, ge=0)
    batch_size: PositiveInt = 128
    epochs: PositiveInt = 60
    patience: PositiveInt | None = 5

    def shape(self, data: TrainingSet) -> tuple[int, bool]:
        require_numbers(data)
        return data.X.shape[1], sparse.issparse(data.X)

    def build(self, shape: tuple[int, bool], classes: int, fresh: bool) -> Any:
        import keras

        layers = [keras.Input(shape[:1], sparse=shape[1])]
        for width in self.hidden:
            layers += [keras.layers.Dense(width, "relu"), keras.layers.Dropout(self.dropout)]
        return keras.Sequential([*layers, keras.layers.Dense(classes)])

    def tensor(self, X: Any, random: np.random.Generator | None) -> Any:
        if not sparse.issparse(X):
            return X.astype(np.float32)
        entries = X.astype(np.float32).tocoo()
        places = np.column_stack([entries.row, entries.col]).astype(np.int64)
        return tensorflow(threads=1).SparseTensor(places, entries.data, X.shape)

    def predictor(self, trained: Trained) -> Predictor:
        return Perceptron(trained.weights)
