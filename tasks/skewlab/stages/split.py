"""`split@STUDY`: rows are assigned to parts, and the split meets its expectations."""

from pathlib import Path

from skewlab.base.params import Params
from skewlab.data.split import make_split
from skewlab.stages.store import Store
from skewlab.stages.validate import enforce
from skewlab.validation.suites import tables_after_split


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    rows = store.rows()
    split = make_split(rows, store.profile, store.study.split, store.study.seed)
    enforce(store, "split", tables_after_split(rows, store.profile, split))
    store.save_split(split, rows["id"])
