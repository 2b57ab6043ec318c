"""The user's own table."""

from pathlib import Path

from skewlab.base.params import Data
from skewlab.data.read import read_table
from skewlab.studies.base import Loaded, Loader, source


class UserFile(Loader):
    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        table = read_table(path, list(data.roles.values()))
        return Loaded(table, {"sources": [source(path, len(table))]})
