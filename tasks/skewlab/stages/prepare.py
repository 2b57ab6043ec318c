"""`prepare@STUDY`: the source becomes typed rows."""

import sys
from pathlib import Path

from skewlab.base.files import replacing, write_json
from skewlab.base.params import Params
from skewlab.stages.store import Store
from skewlab.studies import load_rows


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    with replacing(store.work / "rows") as folder:
        rows, profile = load_rows(
            root / store.study.data.path, store.study.data, store.cache, folder / "images"
        )
        write_json(folder / "profile.json", profile.to_json())
        rows.to_parquet(folder / "rows.parquet")
    print(*profile.describe(len(rows)), sep="\n", file=sys.stderr)
