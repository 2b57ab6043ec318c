"""Faces, found by MTCNN: as crops, as a vector each, or as the mean of those vectors."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image
from pydantic import Field, PositiveInt

from skewlab.base.files import read_json, replacing, write_json
from skewlab.base.fingerprint import code_fingerprint
from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores, progress
from skewlab.data.images import open_image
from skewlab.features.backbones import BACKBONES, pixels
from skewlab.features.base import Learner
from skewlab.features.image import Backbone, OfImages, digest
from skewlab.features.pretrained import Centred

SIDE = 256  # the longer one, at which faces are sought
SMALLEST = 20  # pixels at that size
MARGIN = 0.15
CROP = 112


@contextmanager
def crops_of(paths: list[str], cache: Path | None) -> Iterator[list[list[str]]]:
    """Per image, the files of its faces, largest first. They stay in `cache`, if there is one."""
    with tempfile.TemporaryDirectory(prefix="skewlab-") as temporary:
        code = code_fingerprint("features/faces.py", "data/images.py")[:20]
        folder = cache / "faces" / code if cache else Path(temporary)
        keys = [digest(path) for path in paths]
        sources = dict(zip(keys, paths, strict=True))
        missing = [key for key in sources if not (folder / f"{key}.json").exists()]
        for key in progress(missing, len(missing), "Finding faces"):
            boxes = find_faces(image := open_image(sources[key]))
            for number, box in enumerate(boxes):
                with replacing(folder / f"{key}-{number}.png") as file:
                    image.crop(box).resize((CROP, CROP), Image.Resampling.BICUBIC).save(file, "PNG")
            write_json(folder / f"{key}.json", boxes)
        counts = [len(read_json(folder / f"{key}.json")) for key in keys]
        yield [
            [str(folder / f"{key}-{each}.png") for each in range(count)]
            for key, count in zip(keys, counts, strict=True)
        ]


def find_faces(image: Image.Image) -> list[Any]:
    """Square boxes, the largest first. One image at a time, since the library's boxes shift with the batch."""
    scale = SIDE / max(image.size)
    if min(size := (round(image.width * scale), round(image.height * scale))) < 2 * SMALLEST:
        return []
    found = _detector().detect_faces(np.asarray(image.resize(size)), min_face_size=SMALLEST)
    boxes = []
    for left, top, width, height in sorted((face["box"] for face in found), key=lambda box: -box[2] * box[3]):
        x, y = (left + width / 2) / scale, (top + height / 2) / scale
        half = max(max(width, height) * (0.5 + MARGIN) / scale, 1)
        boxes.append(tuple(map(round, (x - half, y - half, x + half, y + half))))
    return boxes


@cache
def _detector() -> Any:
    tf = tensorflow(cores())
    from mtcnn import MTCNN

    detector = MTCNN()
    for stage in detector.stages:  # the library runs its networks op by op
        stage._model = tf.function(stage.model, input_signature=[tf.TensorSpec([None, None, None, 3])])
    return detector


class FacePixels(OfImages):
    """The largest face, for a network that is trained end to end. Without one, grey."""

    size: int = Field(48, ge=32, le=CROP)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        faces = np.full((len(rows), self.size, self.size, 3), 128, np.uint8)
        with crops_of(rows["image"].tolist(), cache) as crops:
            for face, files in zip(faces, crops, strict=True):
                if files:
                    face[:] = pixels(files[:1], self.size)[0]
        return faces


class Faces(Backbone):
    """The count of faces, then a vector for each of the largest, and zeros for those that are not there.

    The default is DINOv2, a network for images of any kind. It was not trained to tell faces or moods apart.
    """

    model: str = BACKBONES["dinov2"]
    size: int = Field(CROP, ge=32, le=448)
    most: PositiveInt = 4

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        network = Backbone(**self.model_dump(exclude={"most"}))
        with crops_of(rows["image"].tolist(), cache) as crops:
            places = [
                (row, slot) for row, files in enumerate(crops) for slot in range(min(len(files), self.most))
            ]
            # Without any face, one image still tells how long a vector is.
            files = [crops[row][slot] for row, slot in places] or [rows["image"].iloc[0]]
            vectors = network.extract(pd.DataFrame({"image": files}), cache)
        slots = np.zeros((len(rows), self.most, vectors.shape[1]), np.float32)
        for place, vector in zip(places, vectors, strict=False):
            slots[place] = vector
        return np.column_stack([np.array([*map(len, crops)], np.float32), slots.reshape(len(rows), -1)])

    def describe(self, values: np.ndarray) -> dict[str, list[int]]:
        return {"Faces per image": np.bincount(values[:, 0].astype(int)).tolist()}

    def learner(self) -> Learner:
        return FaceScale(Slots(self.most), mean=False)


class MeanFace(Faces):
    def learner(self) -> Learner:
        return FaceScale(Slots(self.most), mean=True)


@dataclass(frozen=True)
class Slots:
    count: int

    def filled(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each face's row, and its vector."""
        slots = X.reshape(len(X), self.count, -1)
        there = slots.any(axis=2)
        return np.nonzero(there)[0], slots[there]


@dataclass
class FaceScale(Learner):
    """Centres the faces on the training rows' faces, so that zeros stand for none."""

    slots: Slots
    mean: bool

    def fit(self, values: np.ndarray) -> Self:
        faces = self.slots.filled(values[:, 1:])[1]
        self.scale = Centred().fit(faces if len(faces) else np.zeros((1, faces.shape[1]), np.float32))
        return self

    def transform(self, values: np.ndarray) -> np.ndarray:
        slots = values[:, 1:].reshape(len(values), self.slots.count, -1)
        there = slots.any(axis=2, keepdims=True)
        scaled = self.scale.transform(slots) * there
        if self.mean:
            return np.asarray(scaled.sum(axis=1) / np.maximum(there.sum(axis=1), 1), np.float32)
        return np.asarray(scaled.reshape(len(values), -1))

    def about(self, encoded: np.ndarray, cache: Path | None) -> Slots | None:
        return None if self.mean else self.slots
