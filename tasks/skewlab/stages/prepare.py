"""`prepare@STUDY`: the source becomes typed rows."""

import sys
from pathlib import Path

from skewlab.base.params import Params
from skewlab.stages.store import Store
from skewlab.studies import load_rows


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    rows, profile = load_rows(root / store.study.data.path, store.study.data, store.cache)
    store.save_rows(rows, profile)
    print(*profile.describe(len(rows)), sep="\n", file=sys.stderr)
