"""Sentiment from text and image: MSCTD's film dialogues, and MVSA's tweets."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from skewlab.base import outside
from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data.downloads import fetch, mirrored
from skewlab.data.images import images_under
from skewlab.data.read import as_strings, read_text
from skewlab.studies.base import Loaded, Loader, source
from skewlab.studies.file import read_user_data

SENTIMENTS = {"0": "neutral", "1": "negative", "2": "positive"}
SIDES = {"train": "train", "dev": "validation", "test": "test"}
GET_IMAGES = (
    "MSCTD's images are not here: download them by the links at github.com/XL2248/MSCTD, "
    "and give their folder as `data.options.images`"
)


class Msctd(Loader):
    """The English-German part, on its official split."""

    url: str = "https://raw.githubusercontent.com/XL2248/MSCTD/main/MSCTD_data/ende"
    images: str | None = (
        None  # holds a folder of `<line number>.jpg` per split; by default, the mirror's `msctd`
    )

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        origin: dict[str, Any] = {"sources": [], "credit": "MSCTD, by Liang, Meng, Xu, Chen and Zhou (MIT)."}
        tables = {side: self._side(side, cache, origin["sources"]) for side in SIDES}
        if self.images:
            outside.watch("path", self.images)
        root = Path(self.images) if self.images else mirrored("msctd")
        if files := images_under(root) if root else []:
            assert root is not None
            for side, table in tables.items():
                table["image"] = _frames(root, files, side, len(table))
        elif self.images:
            raise SkewlabError(f"{self.images} holds no image. Check `data.options.images`.")
        else:
            origin["absent"] = {"image": GET_IMAGES}
        return Loaded(as_strings(pd.concat(tables.values())), origin)

    def _side(self, side: str, cache: Path, sources: list[dict[str, Any]]) -> pd.DataFrame:
        lines = {}
        for kind in ("english", "german", "sentiment", "image_index"):
            file = fetch(f"msctd/{kind}_{side}.txt", f"{self.url}/{kind}_{side}.txt", cache)
            lines[kind] = [line.strip() for line in read_text(file).rstrip("\n").split("\n")]
            sources.append(source(file, len(lines[kind])))
        texts = lines["english"]
        try:
            dialogues = [json.loads(line) for line in lines["image_index"]]
            turns = {
                line: (f"{side} {number}", "\n".join(texts[each] for each in dialogue[:place]))
                for number, dialogue in enumerate(dialogues)
                for place, line in enumerate(dialogue)
            }
            table = pd.DataFrame([turns[line] for line in range(len(texts))], columns=["dialogue", "earlier"])
            labels = [SENTIMENTS[code] for code in lines["sentiment"]]
            return table.assign(text=texts, german=lines["german"], label=labels, split=SIDES[side])
        except (ValueError, LookupError, TypeError):
            raise SkewlabError(
                f"MSCTD's four {side} files do not fit each other. Download them again."
            ) from None


def _frames(root: Path, files: list[Path], side: str, count: int) -> list[str]:
    """From the folder that has the split in its name, such as `train_ende` or `dev`."""
    found = {file.stem: str(file) for file in files if side in file.relative_to(root).parent.name.lower()}
    if missing := [line for line in range(count) if str(line) not in found]:
        raise SkewlabError(
            f"{root} lacks {len(missing):,} of the {count:,} {side} images, such as {side}/{missing[0]}.jpg. "
            "Unpack all three splits there, a folder each."
        )
    return [found[str(line)] for line in range(count)]


class Mvsa(Loader):
    """MVSA-Single has no public download, so it is read from the mirror."""

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        if not (file := mirrored("mvsa/pairs.csv")):
            raise SkewlabError(
                "MVSA cannot be downloaded. Save a table of text, image and label as DIR/mvsa/pairs.csv, "
                "and set SKEWLAB_MIRROR=DIR."
            )
        outside.watch("mirror", "mvsa")  # the images too
        table = read_user_data(file, columns := ["text", "image", "label"], "image")[columns]
        credit = "MVSA-Single, by Niu, Zhu, Pang and El Saddik."
        return Loaded(table, {"sources": [source(file, len(table))], "credit": credit})
