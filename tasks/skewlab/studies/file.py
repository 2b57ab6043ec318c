"""The user's own table. With images, `data.path` is a folder that holds both."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data.images import MAX_IMAGES, images_under, located
from skewlab.data.read import column_name, read_table
from skewlab.data.split import SIDES
from skewlab.studies.base import Loaded, Loader, source

TABLE = "table.csv"


class UserFile(Loader):
    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        file = path / TABLE if path.is_dir() else path
        table = read_user_data(file, list(data.roles.values()), data.image)
        return Loaded(table, {"sources": [source(file, len(table))]})


def read_user_data(path: Path, wanted: Sequence[str], image: str | None) -> pd.DataFrame:
    """A table, or a folder of class folders, with whole paths to its images."""
    table = class_folders(path) if path.is_dir() else read_table(path, wanted).rename(columns=column_name)
    if image and len(table) > MAX_IMAGES:
        raise SkewlabError(
            f"{path.name} has {len(table):,} images, and the limit is {MAX_IMAGES:,}. Take a sample."
        )
    if image and not path.is_dir():
        table[column_name(image)] = located(table[column_name(image)], path.parent)
    return table


def class_folders(folder: Path) -> pd.DataFrame:
    """Rows for `CLASS/image`, or for `train/CLASS/image` and `test/CLASS/image`."""
    paths = [path.relative_to(folder).parts for path in images_under(folder)]
    is_split = all(parts[0].casefold() in SIDES for parts in paths)
    if not paths or any(len(parts) < 2 + is_split for parts in paths):
        raise SkewlabError(f"{folder} must hold a folder of images for each class, and no image beside them.")
    rows = [
        {"label": parts[is_split], "image": str(folder.joinpath(*parts)), "split": parts[0]}
        for parts in paths
    ]
    return pd.DataFrame(rows, range(1, len(rows) + 1), dtype="str").drop(
        columns=[] if is_split else ["split"]
    )
