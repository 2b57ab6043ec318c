"""Networks that read token ids."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from skewlab.base.errors import NotApplicable
from skewlab.features.word_vectors import PADDING, UNKNOWN
from skewlab.models.network import Network
from skewlab.strategies.base import TrainingSet

BATCHES_SORTED = 30
SCORED_AT_ONCE = 128


class OverTokens(Network):
    """Texts of like length share a batch, and a batch is cut to its longest, so little time goes to padding."""

    width_step: ClassVar[int] = 8  # few widths, since each is set up anew

    def shape(self, data: TrainingSet) -> Any:
        """How many ids there are."""
        if data.X.dtype.kind != "i":
            raise NotApplicable("it reads word order, so it needs the `tokens` features")
        return max(int(data.X.max()), UNKNOWN) + 1

    def batches(self, data: TrainingSet, random: np.random.Generator) -> Iterator[np.ndarray]:
        lengths, order = (data.X != PADDING).sum(axis=1), random.permutation(len(data.y))
        batches = []
        for start in range(0, len(order), self.batch_size * BATCHES_SORTED):
            pool = order[start : start + self.batch_size * BATCHES_SORTED]
            batches += np.array_split(
                pool[np.argsort(lengths[pool], kind="stable")], -(-len(pool) // self.batch_size)
            )
        return (batches[place] for place in random.permutation(len(batches)))

    def scoring_batches(self, X: np.ndarray) -> list[np.ndarray]:
        order = np.argsort((X != PADDING).sum(axis=1), kind="stable")
        return np.array_split(order, -(-len(X) // SCORED_AT_ONCE))

    def tensor(self, X: np.ndarray, random: np.random.Generator | None) -> np.ndarray:
        longest = int((X != PADDING).sum(axis=1).max())
        return np.pad(X[:, :longest], [(0, 0), (0, self.width_step - longest % self.width_step)])


class ConvLstm(OverTokens):
    """Convolution, pooling, and an LSTM over the pooled phrases."""

    embedding: PositiveInt = 64
    dropout: float = Field(0.3, ge=0, lt=1)
    filters: PositiveInt = 64
    width: PositiveInt = 5
    units: PositiveInt = 64
    learning_rate: PositiveFloat = 0.002
    batch_size: PositiveInt = 200
    epochs: PositiveInt = 10

    def build(self, shape: int, classes: int, fresh: bool) -> Any:
        import keras
        from keras import layers, ops

        ids = keras.Input((None,), dtype="int32")
        # A word that only rows left out by a sampler have is unknown to this network.
        vectors = layers.Embedding(shape, self.embedding)(ops.where(ids < shape, ids, UNKNOWN))
        vectors = vectors * ops.expand_dims(ops.cast(ops.not_equal(ids, PADDING), "float32"), -1)
        phrases = layers.Conv1D(self.filters, self.width, padding="same", activation="relu")(
            layers.Dropout(self.dropout)(vectors)
        )
        # The LSTM stops at a text's end, so its answer does not depend on the batch's longest text.
        present = ops.not_equal(ids[:, ::2], PADDING)
        state = layers.LSTM(self.units)(layers.MaxPooling1D(2)(phrases), mask=present)
        return keras.Model(ids, layers.Dense(classes)(state))
