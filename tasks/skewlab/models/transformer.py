"""A pretrained text transformer, such as BERT or RoBERTa, fine-tuned."""

from typing import Any, ClassVar

from pydantic import Field, PositiveFloat, PositiveInt

from skewlab.base.errors import NotApplicable
from skewlab.features.sentence import Subwords, token_vectors, transformer
from skewlab.models.sequence import OverTokens
from skewlab.strategies.base import TrainingSet

WARM_UP = 0.1  # the share of the steps over which the rate rises, before it falls to nothing


class FineTuned(OverTokens):
    is_large: ClassVar[bool] = True
    width_step: ClassVar[int] = 2
    tuned_layers: PositiveInt = 6  # from the top; the embeddings and the layers below stay as they are
    dropout: float = Field(0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 5e-5
    weight_decay: float = Field(0.0, ge=0)
    batch_size: PositiveInt = 64
    epochs: PositiveInt = 2
    patience: PositiveInt | None = None

    def shape(self, data: TrainingSet) -> Subwords:
        if not isinstance(data.about, Subwords):
            raise NotApplicable("it reads the ids of its own tokenizer, so it needs the `subwords` features")
        return data.about

    def build(self, shape: Subwords, classes: int, fresh: bool) -> Any:
        import keras
        from keras import ops

        backbone = transformer(shape.folder())
        tuned = backbone.transformer_layers[-self.tuned_layers :]
        for layer in backbone.layers:
            layer.trainable = layer in tuned
        # Dropout masks are slow to draw on a CPU, and a short run has little to overfit.
        for layer in backbone._flatten_layers():
            if isinstance(layer, keras.layers.Dropout):
                layer.rate = 0.0
        ids = keras.Input((None,), dtype="int32")
        present = ops.cast(ids > 0, "int32")
        vectors = token_vectors(backbone, ops.maximum(ids - 1, 0), present)
        weights = ops.expand_dims(ops.cast(present, "float32"), -1)
        mean = ops.sum(vectors * weights, axis=1) / ops.sum(weights, axis=1)
        head = keras.layers.Dense(classes, kernel_initializer=keras.initializers.RandomNormal(stddev=0.02))
        return keras.Model(ids, head(keras.layers.Dropout(self.dropout)(mean)))

    def saved_weights(self, network: Any) -> list[Any]:
        return list(network.trainable_weights)

    def optimizer(self, steps: int) -> Any:
        import keras

        warm_up = int(WARM_UP * steps) + 1
        rate = keras.optimizers.schedules.CosineDecay(
            0.0, steps, warmup_target=self.learning_rate, warmup_steps=warm_up
        )
        return keras.optimizers.Adam(rate, weight_decay=self.weight_decay or None)
