"""Features of images: a frozen backbone's vectors, a colour thumbnail, or the files themselves."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores, progress
from skewlab.data.images import open_image
from skewlab.data.rows import Profile
from skewlab.features.backbones import BACKBONES, family, image_network, pixels
from skewlab.features.base import Extractor, Learner, role_column
from skewlab.features.pretrained import BFLOAT16, Centred, Pretrained

BATCH = 8
REWRITE = "auto_mixed_precision_onednn_bfloat16"


class OfImages(Extractor):
    def columns(self, profile: Profile) -> list[str]:
        return role_column("image", profile)


class ImageFiles(OfImages):
    """For a model that reads the pixels itself, a batch at a time."""

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        return np.array(rows["image"].tolist(), object)[:, None]


class Thumbnail(OfImages):
    """Where which colour is. It needs no download, and is the baseline that a backbone should beat."""

    size: int = Field(6, ge=1, le=64)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        return pixels(rows["image"], self.size).reshape(len(rows), -1).astype(np.float32)

    def learner(self) -> Learner:
        return Centred()


class Backbone(OfImages, Pretrained):
    code: ClassVar[tuple[str, ...]] = (
        "data/images.py",
        "features/image.py",
        "features/backbones.py",
        "features/siglip.py",
    )
    size: int = Field(224, ge=32, le=448)
    normalise: bool = True  # centre and scale the vectors on the training rows

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        paths = rows["image"].tolist()
        keys = [_digest(path) for path in paths]
        # `normalise` does not change the vectors, so both forms share one cache.
        plain = self.model_copy(update={"normalise": True})
        return plain.cached(keys, partial(plain._embed, dict(zip(keys, paths, strict=True))), cache)

    def learner(self) -> Learner:
        return Centred() if self.normalise else Learner()

    def _embed(self, paths: dict[str, str], keys: list[str]) -> Iterator[tuple[list[str], np.ndarray]]:
        network, starts = _frozen(self), range(0, len(keys), BATCH)
        for start in progress(starts, len(starts), "Encoding images"):
            batch = keys[start : start + BATCH]
            images = np.zeros((BATCH, self.size, self.size, 3), np.float32)
            images[: len(batch)] = pixels([paths[key] for key in batch], self.size)
            yield batch, network(images)[: len(batch)]


def _digest(path: str) -> str:
    if not Path(path).is_file():
        open_image(path)  # for its message
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@cache
def _frozen(settings: Backbone) -> Callable[[np.ndarray], np.ndarray]:
    tf = tensorflow(cores())
    import keras
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    # With its weights as constants, a convolutional network has its batch norms folded away, and
    # TensorFlow rewrites it for bfloat16. A transformer gains little, and would take gigabytes to convert.
    fold = family(settings.folder()) == "timm"
    keras.config.set_dtype_policy("mixed_bfloat16" if BFLOAT16 and not fold else "float32")
    try:
        network = image_network(settings.folder(), settings.size)
    finally:
        keras.config.set_dtype_policy("float32")
    traced = tf.function(
        lambda images: [tf.cast(network(images, training=False), tf.float32)], autograph=False
    )
    graph = traced.get_concrete_function(tf.TensorSpec([BATCH, *network.input_shape[1:]]))
    graph = convert_variables_to_constants_v2(graph) if fold else traced

    def run(images: np.ndarray) -> Any:
        tf.config.optimizer.set_experimental_options({REWRITE: BFLOAT16 and fold})
        try:
            return graph(tf.constant(images))[0].numpy()
        finally:
            tf.config.optimizer.set_experimental_options({REWRITE: False})

    return run


class ResNet18(Backbone):
    model: str = BACKBONES["resnet18"]


class ResNet50(Backbone):
    model: str = BACKBONES["resnet50"]


class Vgg16(Backbone):
    model: str = BACKBONES["vgg16"]


class Vit(Backbone):
    model: str = BACKBONES["vit"]
    size: int = Field(224, ge=224, le=224)


class DinoV2(Backbone):
    model: str = BACKBONES["dinov2"]


class SigLip(Vit):
    model: str = BACKBONES["siglip"]
