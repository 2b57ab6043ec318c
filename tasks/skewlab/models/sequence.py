"""Networks that read token ids."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from skewlab.base.errors import NotApplicable
from skewlab.features.learnt_text import PADDING, UNKNOWN
from skewlab.models.network import Network
from skewlab.strategies.base import TrainingSet

WIDTH_STEP = 8
BATCHES_SORTED = 30


class OverTokens(Network):
    """Texts of like length share a batch, and a batch is cut to its longest, so little time goes to padding."""

    embedding: PositiveInt = 64
    dropout: float = Field(0.3, ge=0, lt=1)

    def shape(self, data: TrainingSet) -> int:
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

    def tensor(self, X: np.ndarray, random: np.random.Generator | None) -> np.ndarray:
        longest = int((X != PADDING).sum(axis=1).max())
        return np.pad(X[:, :longest], [(0, 0), (0, WIDTH_STEP - longest % WIDTH_STEP)])

    def embedded(self, words: int) -> tuple[Any, Any]:
        """The input, and its vectors, which are zero for padding."""
        import keras
        from keras import ops

        ids = keras.Input((None,), dtype="int32")
        # A word that only rows left out by a sampler have is unknown to this network.
        vectors = keras.layers.Embedding(words, self.embedding)(ops.where(ids < words, ids, UNKNOWN))
        return ids, vectors * ops.expand_dims(ops.cast(ops.not_equal(ids, PADDING), "float32"), -1)


class ConvLstm(OverTokens):
    """Convolution, pooling, and an LSTM over the pooled phrases."""

    filters: PositiveInt = 64
    width: PositiveInt = 5
    units: PositiveInt = 64
    learning_rate: PositiveFloat = 0.002
    batch_size: PositiveInt = 200
    epochs: PositiveInt = 10

    def build(self, shape: int, classes: int, fresh: bool) -> Any:
        import keras
        from keras import layers, ops

        ids, vectors = self.embedded(shape)
        phrases = layers.Conv1D(self.filters, self.width, padding="same", activation="relu")(
            layers.Dropout(self.dropout)(vectors)
        )
        # The LSTM stops at a text's end, so its answer does not depend on the batch's longest text.
        present = ops.not_equal(ids[:, ::2], PADDING)
        state = layers.LSTM(self.units)(layers.MaxPooling1D(2)(phrases), mask=present)
        return keras.Model(ids, layers.Dense(classes)(state))
