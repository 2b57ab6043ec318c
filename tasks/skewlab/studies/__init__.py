"""Where rows come from. A new study is a `Loader`, a line in `LOADERS`, and its parameters in `NAME.yaml`."""

from pathlib import Path

import pandas as pd

from skewlab.base.params import Data
from skewlab.base.registry import look_up
from skewlab.data.rows import Profile, prepare_rows
from skewlab.studies.base import Loader

LOADERS = {
    "file": "file:UserFile",
    "digits": "digits:Digits",
}
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def make_loader(data: Data) -> Loader:
    loader: Loader = look_up("loader", data.loader, LOADERS, __name__).parse(data.options, "data.options")
    return loader


def load_rows(path: Path, data: Data, cache: Path) -> tuple[pd.DataFrame, Profile]:
    loaded = make_loader(data).load(path, data, cache)
    rows, profile = prepare_rows(loaded.table, data)
    profile.origin = loaded.origin
    return rows, profile
