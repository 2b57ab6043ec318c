"""Features for weak supervision: a study's images and texts, and COCO's pictures of people with their captions."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from skewlab.base import outside
from skewlab.base.errors import NotApplicable, SkewlabError
from skewlab.base.files import read_json
from skewlab.data.downloads import mirrored
from skewlab.features.base import Learner
from skewlab.features.image import Backbone, OfImages, SigLip
from skewlab.features.pretrained import Centred
from skewlab.features.sentence import SentenceEncoder

GET_COCO = (
    "it needs COCO: download the 2017 images and annotations from cocodataset.org, "
    "and give their folder as `options.folder`"
)


@dataclass(frozen=True)
class Captions:
    """COCO's vectors, scaled as the study's are. A row of the study is an image's vector, then its text's."""

    images: np.ndarray
    texts: np.ndarray


class Coco(OfImages):
    taught_by: ClassVar[tuple[str, ...]] = ("text",)
    folder: str | None = None  # by default, the mirror's `coco`
    most: PositiveInt = 5000
    sha256: str | None = None  # of the captions; filled in by the `features` stage
    image: Backbone = SigLip.parse({}, "")
    text: SentenceEncoder = SentenceEncoder.parse({}, "")

    def pinned(self) -> Self:
        captions = hashlib.sha256("\n".join(self.people()["text"]).encode()).hexdigest()
        return self.model_copy(
            update={"image": self.image.pinned(), "text": self.text.pinned(), "sha256": captions}
        )

    def _root(self) -> Path:
        if self.folder:
            outside.watch("path", self.folder)
        root = Path(self.folder) if self.folder else mirrored("coco")
        if root is None or not any(root.glob("annotations/captions_*.json")):
            raise NotApplicable(GET_COCO)
        return root

    def people(self) -> pd.DataFrame:
        """The `image` and first caption (`text`) of each picture with a person, in the order of their ids."""
        root, found = self._root(), {}
        for file in sorted(root.glob("annotations/captions_*.json")):
            if not (folder := root / file.stem.removeprefix("captions_")).is_dir():
                continue
            try:
                things, captions = read_json(file.with_name(f"instances_{folder.name}.json")), read_json(file)
                person = {each["id"] for each in things["categories"] if each["name"] == "person"}
                wanted = {each["image_id"] for each in things["annotations"] if each["category_id"] in person}
                paths = {each["id"]: folder / Path(each["file_name"]).name for each in captions["images"]}
                for each in reversed(captions["annotations"]):  # so that the first is written last
                    if each["image_id"] in wanted and paths[each["image_id"]].is_file():
                        found[each["image_id"]] = str(paths[each["image_id"]]), each["caption"].strip()
            except (ValueError, KeyError, TypeError):
                raise SkewlabError(
                    f"the annotations of {folder.name} are not COCO's; download them again"
                ) from None
        if not found:
            raise NotApplicable(GET_COCO)
        return pd.DataFrame([found[key] for key in sorted(found)[: self.most]], columns=["image", "text"])

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> pd.DataFrame:
        """A column of vectors for each input that `rows` has."""
        if "text" in rows and cache:
            self.vectors(self.people(), cache)  # now, so that no fit has to run a network
        return self.vectors(rows, cache)

    def vectors(self, rows: pd.DataFrame, cache: Path | None) -> pd.DataFrame:
        encoders = {"image": self.image, "text": self.text}
        return pd.DataFrame(
            {name: list(encoders[name].extract(rows, cache)) for name in encoders if name in rows}
        )

    def learner(self) -> Learner:
        return SideBySide(self)


class SideBySide(Learner):
    def __init__(self, settings: Coco) -> None:
        self.settings = settings

    def fit(self, values: pd.DataFrame) -> Self:
        self.scales = {name: Centred().fit(np.stack(values[name])) for name in values}
        return self

    def transform(self, values: pd.DataFrame) -> np.ndarray:
        return np.hstack([self.scales[name].transform(np.stack(values[name])) for name in values])

    def about(self, encoded: np.ndarray, cache: Path | None) -> Captions:
        scaled = self.transform(self.settings.vectors(self.settings.people(), cache))
        return Captions(*np.split(scaled, [len(self.scales["image"].centre)], axis=1))
