"""`validate@STUDY`: the ratings and the catalogue meet the study's expectations."""

from pathlib import Path

from skewlab.base.files import write_json
from skewlab.base.params import Params
from skewlab.stages.ranking.store import RankingStore
from skewlab.stages.validate import enforce


def run(root: Path, params: Params, name: str) -> None:
    store = RankingStore(root, params, name)
    enforce(store, "rows", {"rows": store.rows(), "catalogue": store.catalogue})
    write_json(store.work / "validated.json", {"valid": True})
