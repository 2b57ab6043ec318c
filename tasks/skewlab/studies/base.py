"""What a study's loader gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from skewlab.base.files import sha256
from skewlab.base.params import Data
from skewlab.base.settings import Settings


@dataclass
class Loaded:
    table: pd.DataFrame  # strings, as from `read_table`
    # For the report: `sources`, and optionally `credit`, `notes`, `tables` and `synthetic`.
    origin: dict[str, Any] = field(default_factory=dict)
    too_small: list[str] = field(default_factory=list)  # classes to set aside


class Loader(Settings):
    """Its fields are the study's `data.options`."""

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
