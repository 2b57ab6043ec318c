"""What the `label` stage made."""

from pathlib import Path

from skewlab.base.files import read_json
from skewlab.base.params import Data
from skewlab.data.read import read_table
from skewlab.studies.base import Loaded, Loader


class WeaklyLabelled(Loader):
    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        return Loaded(read_table(path / "table.parquet"), read_json(path / "origin.json"))
