"""What a study's loader gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from skewlab.base.files import sha256
from skewlab.base.params import Data
from skewlab.base.settings import Settings


@dataclass
class Loaded:
    table: pd.DataFrame  # strings, as from `read_table`
    # For the report: `sources`, and optionally `credit`, `notes`, `tables` and `synthetic`.
    # `absent` says for a role why it has no column, and `cutting` how rows were cut from long texts.
    origin: dict[str, Any] = field(default_factory=dict)
    too_small: list[str] = field(default_factory=list)  # classes to set aside


@dataclass(kw_only=True)
class Library(Loaded):
    """`table` has `id`, `reader`, `book` (a position in `catalogue`), `rating`, `line` and `extra`."""

    catalogue: pd.DataFrame
    attributes: pd.DataFrame  # a row per book, with "" for unknown

    def describe(self) -> list[str]:
        counts = f"{len(self.table):,} ratings of {len(self.catalogue):,} books"
        return [f"{counts} by {self.table['reader'].nunique():,} readers.", *self.origin["notes"]]


class Loader(Settings):
    """Its fields are the study's `data.options`."""

    expectations: ClassVar[tuple[dict[str, Any], ...]] = ()  # for the starter suite
    reads_own_data: ClassVar[bool] = False  # if so, `skewlab add STUDY --data PATH` runs its study on that

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        """Whether a folder that is added under any name should get this loader's study."""
        return False

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        """`path` is `data.path` in the workspace, and `cache` a folder for downloads."""
        raise NotImplementedError


def source(path: Path, rows: int) -> dict[str, Any]:
    """A record of exactly what was read."""
    return {"name": path.name, "rows": rows, "sha256": sha256(path)}


def snapshot_origin(path: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    tables = manifest["tables"].items()
    sources = [
        {"name": f"{manifest['source']} snapshot {path.name}, {name}", **table} for name, table in tables
    ]
    return {"sources": [each for each in sources if each["rows"]], "synthetic": manifest["synthetic"]}
