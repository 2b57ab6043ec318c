"""`validate@STUDY`: the rows meet the study's expectations, or nothing is trained."""

import json
from pathlib import Path

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, write_json, write_text
from skewlab.base.params import Params
from skewlab.stages.store import Store
from skewlab.validation.check import check
from skewlab.validation.docs import data_docs
from skewlab.validation.suites import tables_before_split


def run(root: Path, params: Params, name: str) -> None:
    store = Store(root, params, name)
    enforce(store, "rows", tables_before_split(store.rows(), store.profile))
    write_json(store.work / "validated.json", {"valid": True})


def enforce(store: Store, what: str, tables: dict[str, pd.DataFrame]) -> None:
    """Write the Data Docs, and stop if an expectation is not met."""
    suite = f"expectations/{store.name}.json"
    try:
        outcome = check(read_json(store.root / suite), tables)
    except (json.JSONDecodeError, UnicodeDecodeError, SkewlabError) as error:
        raise SkewlabError(f"{suite}: {error}") from None
    page = store.reports / "data_docs" / f"{what}.html"
    write_text(page, data_docs(f"{store.name}: {what}", outcome))
    if outcome.failures:
        failures = "\n".join(map(str, outcome.failures))
        raise SkewlabError(
            f"Validation of {store.name} failed.\n{failures}\nSuite: {suite}\nData Docs: {page}"
        )
