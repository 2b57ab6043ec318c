"""An image head that learns from captioned pictures, which a text model labels."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveFloat

from skewlab.base.errors import NotApplicable
from skewlab.features.captions import Captions
from skewlab.models.base import Configured
from skewlab.models.classic import Logistic
from skewlab.strategies.base import Predictor, TrainingSet


@dataclass
class ImageHead:
    head: Predictor
    width: int
    notes: list[str]

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.head.probabilities(X[:, : self.width])


class CaptionTaught(Configured):
    confidence: float = Field(0.0, ge=0, lt=1)  # captions that the text model is less sure of are left out
    balance: bool = False  # give each class of captions the same weight
    own_rows: bool = False  # also train on the study's labelled images
    C: PositiveFloat = 1.0

    def fit(self, data: TrainingSet) -> Predictor:
        if not isinstance(coco := data.about, Captions):
            raise NotApplicable("it learns from captions, so it needs the `coco` features")
        width, model = coco.images.shape[1], Logistic({"C": self.C})
        said = model.fit(data.changed(X=data.X[:, width:])).probabilities(coco.texts)
        sure = said.max(axis=1) >= self.confidence
        X, y = coco.images[sure], said.argmax(axis=1)[sure]
        counts = np.bincount(y, minlength=len(data.classes))
        listed = ", ".join(f"{count} {name}" for name, count in zip(data.classes, counts, strict=True))
        weights = len(y) / (np.count_nonzero(counts) * counts[y]) if self.balance else np.ones(len(y))
        if self.own_rows:
            X, y = np.vstack([X, data.X[:, :width]]), np.r_[y, data.y]
            weights = np.r_[weights, np.ones(len(data.y)) if data.weights is None else data.weights]
        if len(np.unique(y)) < 2:
            raise NotApplicable(f"the model-labelled captions do not cover two classes: {listed}")
        head = model.fit(TrainingSet(X, y, data.classes, data.seed, weights=weights))
        return ImageHead(head, width, [f"model-labelled captions: {listed}"])
