"""Kim's (2014) convolutional network for sentences, in its four forms."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from skewlab.base.errors import NotApplicable
from skewlab.features.word_vectors import PADDING, UNKNOWN
from skewlab.models.sequence import OverTokens
from skewlab.strategies.base import TrainingSet

SPREAD = 0.14  # of a vector's values at the start, as in word2vec's published vectors
CHANNELS = {"random": [True], "static": [False], "non_static": [True], "multichannel": [True, False]}


class KimCnn(OverTokens):
    """`static` keeps the features' word vectors fixed, `non_static` tunes them, and `multichannel` has both."""

    form: Literal["random", "static", "non_static", "multichannel"] = "random"
    embedding: PositiveInt = 300  # of the `random` form; the others take the size of their vectors
    widths: tuple[PositiveInt, ...] = Field((3, 4, 5), min_length=1)
    filters: PositiveInt = 100  # per width
    dropout: float = Field(0.5, ge=0, lt=1)
    max_norm: PositiveFloat = 3
    batch_size: PositiveInt = 50
    epochs: PositiveInt = 10

    def shape(self, data: TrainingSet) -> tuple[int, int]:
        words = super().shape(data)
        if self.form == "random":
            return words, self.embedding
        if not isinstance(data.about, np.ndarray):
            raise NotApplicable("this form needs word vectors: give the `tokens` features `options.vectors`")
        return len(data.about), data.about.shape[1]

    def build(self, shape: tuple[int, int], classes: int, fresh: bool) -> Any:
        import keras
        from keras import layers, ops

        ids = keras.Input((None,), dtype="int32")
        known = ops.where(ids < shape[0], ids, UNKNOWN)
        present = ops.expand_dims(ops.cast(ops.not_equal(ids, PADDING), "float32"), -1)
        # Both channels pass through the same filters and are added, which is the filter on their sum.
        channels = [layers.Embedding(*shape, trainable=tuned)(known) for tuned in CHANNELS[self.form]]
        vectors = sum(channels[1:], channels[0]) * (present / len(channels))
        # Windows that are centred on padding count for nothing, so a batch's width changes no answer.
        pooled = [
            ops.max(
                layers.Conv1D(self.filters, width, padding="same", activation="relu")(vectors) * present,
                axis=1,
            )
            for width in self.widths
        ]
        head = layers.Dense(classes, kernel_constraint=keras.constraints.MaxNorm(self.max_norm))
        return keras.Model(ids, head(layers.Dropout(self.dropout)(ops.concatenate(pooled, axis=1))))

    def initialise(self, network: Any, data: TrainingSet) -> None:
        import keras

        table = np.random.default_rng(data.seed).uniform(-1, 1, self.shape(data)) * SPREAD * np.sqrt(3)
        if self.form != "random" and (given := ~np.isnan(data.about[:, 0])).any():
            vectors = data.about[given] - data.about[given].mean(axis=0)
            lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
            table[given] = vectors / lengths * SPREAD * np.sqrt(table.shape[1])
        for layer in network.layers:
            if isinstance(layer, keras.layers.Embedding):
                layer.set_weights([table])

    def optimizer(self, steps: int) -> Any:
        from skewlab.models.lazy_adam import LazyAdam

        return LazyAdam(self.learning_rate, weight_decay=self.weight_decay or None)
