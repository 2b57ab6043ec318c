"""What a study's loader gives."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from skewlab.base.params import Data
from skewlab.base.settings import Settings


@dataclass
class Loaded:
    table: pd.DataFrame  # strings, as from `read_table`
    # For the report: `sources`, and optionally `credit`, `notes` and `synthetic`.
    origin: dict[str, Any] = field(default_factory=dict)


class Loader(Settings):
    """Its fields are the study's `data.options`."""

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        """`path` is `data.path` in the workspace, and `cache` a folder for downloads."""
        raise NotImplementedError


def source(path: Path, rows: int) -> dict[str, Any]:
    """A record of exactly what was read."""
    with path.open("rb") as file:
        return {"name": path.name, "rows": rows, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
