"""`features@NAME`: the row-by-row part of a set of features, computed once for every fold and experiment."""

from dataclasses import asdict
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Params
from skewlab.base.status import OK, Trouble
from skewlab.features import make_extractor
from skewlab.features.base import Extracted, Reader, role_column
from skewlab.stages.store import Store


def run(root: Path, params: Params, name: str) -> None:
    features = params.features[name]
    store = Store(root, params, features.study)
    extractor = make_extractor(features.extractor, features.options)
    try:
        columns = extractor.columns(store.profile)
        teachers = [column for role in extractor.taught_by for column in role_column(role, store.profile)]
        extractor = extractor.pinned()
    except SkewlabError as error:
        # The cells that need these features will say why they did not run. The others still can.
        store.save_result(f"features/{name}", [asdict(Trouble.of(error))], None)
        return
    reader = Reader(extractor, {column: store.profile.inputs[column] for column in columns})
    values = extractor.extract(store.rows(columns + teachers), store.cache)
    status = {"status": OK, "settings": extractor.model_dump(), "columns": columns}
    store.save_result(
        f"features/{name}", [status | {"counts": extractor.describe(values)}], Extracted(reader, values)
    )
