"""`refit@STUDY`: each track's recommended cell, fitted on all labelled rows."""

from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from skewlab.base.files import read_json, replacing, write_json
from skewlab.base.params import Params, short_name
from skewlab.base.status import MODEL_FORMAT
from skewlab.stages.results import Results
from skewlab.training.refit import Refitter


def run(root: Path, params: Params, name: str) -> None:
    results = Results(root, params, name)
    refitter = Refitter(params.matrices, results, results.split, results.labels, results.study.seed)
    tracks = {}
    # One thread, as in training: the same model on any number of cores.
    with replacing(root / "models" / name) as folder, threadpool_limits(1):
        folder.mkdir()
        for track, (key, strategy) in read_json(results.work / "choice.json")["tracks"].items():
            cell = next(cell for cell in results.outcome(key).cells if cell.strategy == strategy)
            pipeline = refitter.pipeline(key, cell)
            joblib.dump(pipeline, folder / f"{track}.joblib")
            columns = [column.source for column in pipeline.columns.values()]
            tracks[track] = {"experiment": short_name(key, name), "strategy": strategy, "columns": columns}
        image = results.profile.inputs.get("image")
        saved = {"format": MODEL_FORMAT, "classes": results.labels.classes, "image": image and image.source}
        if cutting := results.profile.origin.get("cutting"):
            saved["cutting"] = cutting
        write_json(folder / "model.json", saved | {"tracks": tracks})
