"""What the trainer asks of a model."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from skewlab.base.errors import NotApplicable
from skewlab.strategies.base import Predictor, TrainingSet


class Model:
    stops_early: ClassVar[bool] = False  # if so, `TrainingSet.watch` holds rows to stop on

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        """Raises `SkewlabError` for an option that it does not have."""
        raise NotImplementedError

    def fit(self, data: TrainingSet) -> Predictor:
        """Raises `NotApplicable` if it cannot honour the weights or the loss that `data` asks for."""
        raise NotImplementedError


def require_numbers(data: TrainingSet) -> None:
    if data.X.dtype.kind != "f":
        raise NotApplicable(
            "it needs numeric features; `tokens` and `image_files` are for networks that read them"
        )
