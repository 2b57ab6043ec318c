"""What the trainer asks of a model."""

from collections.abc import Mapping
from typing import Any, Self

from skewlab.base.errors import NotApplicable
from skewlab.base.settings import Settings
from skewlab.strategies.base import Predictor, TrainingSet


class Model:
    @property
    def stops_early(self) -> bool:
        """If so, `TrainingSet.watch` holds rows to stop on."""
        return False

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        """Raises `SkewlabError` for an option that it does not have."""
        raise NotImplementedError

    def fit(self, data: TrainingSet) -> Predictor:
        """Raises `NotApplicable` if it cannot honour the weights or the loss that `data` asks for."""
        raise NotImplementedError


class Configured(Settings, Model):
    """A model whose fields are its options."""

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        return cls.parse(options, "the model's options")


def require_plain_loss(data: TrainingSet) -> None:
    if data.focus:
        raise NotApplicable("the focal loss needs a Keras model, such as `mlp`")


def require_numbers(data: TrainingSet) -> None:
    if data.X.dtype.kind != "f":
        raise NotApplicable(
            "it needs numeric features; `tokens` and `image_files` are for networks that read them"
        )
