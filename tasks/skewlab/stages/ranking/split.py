"""`split@STUDY`: each reader is in one part."""

from pathlib import Path

from skewlab.base.params import Params
from skewlab.recommending.readers import split_readers
from skewlab.stages.store import Store
from skewlab.stages.validate import enforce
from skewlab.validation.ratings import tables_of_readers


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    rows = store.rows()
    split = split_readers(rows, store.study.split, store.study.seed)
    enforce(store, "split", tables_of_readers(rows, split))
    store.save_split(split, rows["id"])
