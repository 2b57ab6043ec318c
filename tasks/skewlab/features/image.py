"""Features of images: a frozen backbone's vectors, a colour thumbnail, or the files themselves."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from skewlab.base.files import sha256
from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores, progress, release_memory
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
    max_pool: bool = False  # the maximum over patches, in place of their mean or the class token
    normalise: bool = True  # centre and scale the vectors on the training rows

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        paths = rows["image"].tolist()
        keys = [digest(path) for path in paths]
        # `normalise` does not change the vectors, nor does the class, so all share one cache.
        plain = Backbone(**self.model_dump(exclude={"normalise"}))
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


def digest(path: str) -> str:
    if not Path(path).is_file():
        open_image(path)  # for its message
    return sha256(Path(path))


@cache
def _frozen(settings: Backbone) -> Callable[[np.ndarray], np.ndarray]:
    tf = tensorflow(cores())
    # A transformer gains little from folding, and would take gigabytes to convert.
    graph = (_folded if family(settings.folder()) == "timm" else _traced)(tf, settings)
    return lambda images: graph(tf.constant(images))[0].numpy()


def _network(settings: Backbone, policy: str) -> Any:
    import keras

    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        return image_network(settings.folder(), settings.size, largest=settings.max_pool)
    finally:
        keras.config.set_dtype_policy(before)


def _traced(tf: Any, settings: Backbone) -> Any:
    network = _network(settings, "mixed_bfloat16" if BFLOAT16 else "float32")
    return tf.function(lambda images: [tf.cast(network(images, training=False), tf.float32)], autograph=False)


def _folded(tf: Any, settings: Backbone) -> Any:
    """With the weights as constants, TensorFlow folds the batch norms away and rewrites the rest for bfloat16."""
    import keras

    network = _network(settings, "float32")

    def constant(images: Any) -> Any:
        with tf.init_scope():
            values = [weight.numpy() for weight in network.weights]
        with keras.StatelessScope(list(zip(network.weights, map(tf.constant, values), strict=True))):
            return [network(images, training=False)]

    batch = tf.TensorSpec([BATCH, settings.size, settings.size, 3])
    graph = tf.function(constant, autograph=False).get_concrete_function(batch)
    network = None  # the first call makes several copies of the weights
    release_memory()

    def rewritten(images: Any) -> Any:
        # The option is global, and a call under another value would optimise the graph anew.
        tf.config.optimizer.set_experimental_options({REWRITE: BFLOAT16})
        try:
            return graph(images)
        finally:
            tf.config.optimizer.set_experimental_options({REWRITE: False})

    rewritten(tf.zeros(batch.shape))
    release_memory()
    return rewritten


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
