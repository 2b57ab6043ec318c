"""An image backbone trained end to end: fine-tuned from its pretrained weights, or from scratch."""

from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from skewlab.base.errors import NotApplicable
from skewlab.features.backbones import BACKBONES, image_network, pixels
from skewlab.features.hub import model_folder
from skewlab.models.network import Network
from skewlab.models.prime import prime
from skewlab.strategies.base import TrainingSet

# Batch statistics settle within an epoch at this momentum. At Keras's 0.99 a small data set never gets there.
MOMENTUM = 0.8


class Convnet(Network):
    backbone: str = "resnet50"  # a short name, a name on the hub, or a folder
    revision: str = "main"
    pretrained: bool = True
    size: int = Field(224, ge=32, le=448)
    augment: bool = True  # a random crop, mirror, brightness and contrast
    prime: bool = False  # and after those, PRIME
    dropout: float = Field(0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.0002
    weight_decay: float = Field(0.01, ge=0)
    batch_size: PositiveInt = 16

    def shape(self, data: TrainingSet) -> None:
        if data.X.dtype not in (object, np.uint8):
            raise NotApplicable("it reads pixels, so it needs the `image_files` or `face_pixels` features")

    def build(self, shape: None, classes: int, fresh: bool) -> Any:
        import keras

        folder = model_folder(BACKBONES.get(self.backbone, self.backbone), self.revision)
        backbone = image_network(folder, self.size, self.pretrained and fresh)
        for layer in backbone._flatten_layers():
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = MOMENTUM
        head = keras.layers.Dense(
            classes, kernel_initializer="zeros" if self.pretrained else "glorot_uniform"
        )
        return keras.Sequential(
            [keras.Input((self.size, self.size, 3)), backbone, keras.layers.Dropout(self.dropout), head]
        )

    def tensor(self, X: Any, random: np.random.Generator | None) -> np.ndarray:
        X = X[:, 0] if X.dtype == object else X
        if random is None:
            return pixels(X, self.size).astype(np.float32)
        images = self._augmented(X, random) if self.augment else pixels(X, self.size).astype(np.float32)
        return np.stack([prime(image, random) for image in images]) if self.prime else images

    def _augmented(self, X: Any, random: np.random.Generator) -> np.ndarray:
        margin = self.size // 8
        images = pixels(X, self.size + margin).astype(np.float32)
        augmented = []
        for image in images:
            top, left = random.integers(margin + 1, size=2)
            crop = image[top : top + self.size, left : left + self.size][:, :: random.choice([1, -1])]
            augmented.append((crop - 128) * random.uniform(0.8, 1.2) + 128 + random.uniform(-20, 20))
        return np.clip(np.stack(augmented), 0, 255)
