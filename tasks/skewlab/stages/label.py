"""`label@NAME`: unlabelled text is split by group and labelled by a word list. The result is a study's source."""

import sys
from pathlib import Path

import joblib
import pandas as pd

from skewlab.base.files import replacing, write_json
from skewlab.base.fingerprint import code_fingerprint
from skewlab.base.params import Params
from skewlab.base.spreadsheet import write_rows
from skewlab.data.read import column_name
from skewlab.labelling.weak import label_weakly
from skewlab.stages.store import Store
from skewlab.studies import make_loader


def run(root: Path, params: Params, name: str) -> None:
    settings = params.labels[name]
    store, data = Store(root, params, settings.study), settings.data
    loaded = make_loader(data).load(root / data.path, data, store.cache)
    source = pd.DataFrame({role: loaded.table[column_name(column)] for role, column in data.roles.items()})
    # joblib notices a change to a cached function itself, but not to what that calls.
    code = code_fingerprint("labelling/terms.py", "data/words.py")[:20]
    memory = joblib.Memory(store.cache / "labelling" / code, verbose=0)
    labelled = label_weakly(source, settings, store.study.seed, memory.cache)

    words = labelled.lexicon.sort_values("matches", ascending=False, kind="stable").groupby("label")["word"]
    commonest = [[label, len(listed), ", ".join(listed.head(15))] for label, listed in words]
    origin = loaded.origin | {
        "notes": loaded.origin.get("notes", []) + labelled.notes,
        "tables": [
            {"title": "The word list", "header": ["class", "words", "the most used"], "rows": commonest}
        ],
    }
    with replacing(store.work / "labelled") as folder:
        write_json(folder / "origin.json", origin)
        if labelled.groups:
            write_json(folder / "groups.json", {"noun": column_name(data.group), "groups": labelled.groups})
        labelled.table.to_parquet(folder / "table.parquet", index=False)
    write_rows(store.reports / "lexicon.csv", labelled.lexicon)
    print(labelled.notes[0], file=sys.stderr)
