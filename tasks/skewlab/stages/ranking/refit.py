"""`refit@STUDY`: the recommended model, fitted on all readers, for `skewlab recommend`."""

from pathlib import Path

import joblib

from skewlab.base.files import read_json, replacing, write_json
from skewlab.base.params import Params, short_name
from skewlab.base.status import MODEL_FORMAT
from skewlab.recommending import make_recommender
from skewlab.recommending.advice import Adviser
from skewlab.recommending.matrix import Rankers
from skewlab.recommending.readers import Readers
from skewlab.stages.store import Store


def run(root: Path, params: Params, name: str) -> None:
    store, tracks = Store(root, params, name), {}
    with replacing(root / "models" / name) as folder:
        folder.mkdir()
        for track, (key, strategy) in read_json(store.work / "choice.json")["tracks"].items():
            matrix, seed = params.matrices[key], store.study.seed
            content, chosen = (
                store.result(matrix.inputs[0]),
                store.result(f"experiments/{key}").cells[0].options,
            )
            ratings = Readers(store.rows(), store.split, len(content.catalogue), seed).everyone
            ranker = make_recommender(matrix.model, matrix.options | chosen).fit(ratings, content, seed)
            joblib.dump(Adviser(ranker, content, Rankers(matrix).boost), folder / f"{track}.joblib")
            tracks[track] = {"experiment": short_name(key, name), "strategy": strategy}
        write_json(folder / "model.json", {"format": MODEL_FORMAT, "ranks": True, "tracks": tracks})
