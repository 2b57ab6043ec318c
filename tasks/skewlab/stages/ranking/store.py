"""A ranking study's files."""

from functools import cached_property
from typing import Any

import pandas as pd

from skewlab.base.files import read_json
from skewlab.stages.store import Store


class RankingStore(Store):
    @cached_property
    def catalogue(self) -> pd.DataFrame:
        return pd.read_parquet(self.work / "rows" / "catalogue.parquet")

    @cached_property
    def attributes(self) -> pd.DataFrame:
        return pd.read_parquet(self.work / "rows" / "attributes.parquet").reindex(self.catalogue.index)

    @cached_property
    def origin(self) -> dict[str, Any]:
        return dict(read_json(self.work / "rows" / "origin.json"))
