"""`prepare@STUDY`: ratings, the catalogue, and its authors' attributes."""

import sys
from pathlib import Path

from skewlab.base.files import replacing, write_json
from skewlab.base.params import Params
from skewlab.stages.store import Store
from skewlab.studies import load_library


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    library = load_library(root / store.study.data.path, store.study.data, store.cache)
    with replacing(store.work / "rows") as folder:
        write_json(folder / "origin.json", library.origin)
        library.table.to_parquet(folder / "rows.parquet")
        library.catalogue.to_parquet(folder / "catalogue.parquet")
        library.attributes.to_parquet(folder / "attributes.parquet")
    print(*library.describe(), sep="\n", file=sys.stderr)
