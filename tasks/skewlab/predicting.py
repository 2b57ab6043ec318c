"""A study's recommended model, on new rows."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.files import read_json
from skewlab.base.params import Params
from skewlab.data.images import SUFFIXES, images_under, located
from skewlab.data.read import as_strings, column_name, read_table
from skewlab.data.rows import read_inputs
from skewlab.training.refit import MODEL_FORMAT, Pipeline

BATCH = 20_000


class StudyModel:
    """The recommended cell of each track, refitted on all labelled rows."""

    def __init__(self, root: Path, name: str) -> None:
        self.folder = root / "models" / name
        if not (self.folder / "model.json").exists():
            Params.read(root).study(name)
            raise SkewlabError(
                f"{name} has no model yet. Run `skewlab run {name}`, or `dvc pull` in a clone."
            )
        saved = read_json(self.folder / "model.json")
        if saved["format"] > MODEL_FORMAT:
            raise SkewlabError(f"The model of {name} was saved by a newer skewlab. Upgrade this one.")
        if not saved["tracks"]:
            raise SkewlabError(f"No cell of {name} ran, so it has no model. Its report says why.")
        self.classes: list[str] = saved["classes"]
        self.columns: dict[str, list[str]] = {
            track: each["columns"] for track, each in saved["tracks"].items()
        }
        self.image: str | None = saved["image"]  # the column of image paths
        self._pipelines: dict[str, Pipeline] = {}

    def predict(self, frame: pd.DataFrame, track: str | None = None) -> pd.DataFrame:
        """`frame` with `prediction` and `p_CLASS` columns. By default, the best track whose columns it has."""
        scored = self.score(as_strings(frame), track).set_axis(frame.index)
        return beside(frame, scored)

    def predict_file(self, path: Path, track: str | None = None) -> pd.DataFrame:
        """The same for a table, an image, or a folder of images."""
        if self.image and (path.is_dir() or path.suffix.lower() in SUFFIXES):
            if not (images := images_under(path) if path.is_dir() else [path]):
                raise SkewlabError(f"{path} holds no image. Check the path.")
            return self.predict(pd.DataFrame({self.image: [*map(str, images)]}), track)
        table = read_table(path, self.columns.get(track or "") or min(self.columns.values(), key=len))
        inputs = table.rename(columns=column_name)
        if self.image in inputs:
            inputs[self.image] = located(inputs[self.image], path.parent)
        return beside(table, self.score(inputs, track))

    def score(self, table: pd.DataFrame, track: str | None = None) -> pd.DataFrame:
        """Only the new columns, for a table of strings as `read_table` gives."""
        pipeline = self.pipeline(track or self._best_track({column_name(name) for name in table.columns}))
        rows = read_inputs(table, pipeline.columns)
        batches = [
            pipeline.probabilities(rows.iloc[start : start + BATCH]) for start in range(0, len(rows), BATCH)
        ]
        probabilities = np.concatenate([np.empty((0, len(self.classes))), *batches])
        scored = pd.DataFrame(probabilities, table.index, [f"p_{name}" for name in self.classes])
        scored.insert(0, "prediction", pd.array(self.classes, "str")[probabilities.argmax(axis=1)])
        return scored

    def pipeline(self, track: str) -> Pipeline:
        if track not in self.columns:
            raise unknown("track", track, self.columns)
        if track not in self._pipelines:
            self._pipelines[track] = joblib.load(self.folder / f"{track}.joblib")
        return self._pipelines[track]

    def _best_track(self, present: set[str]) -> str:
        # Tracks are saved from the best validation score down.
        return min(self.columns, key=lambda track: len(set(self.columns[track]) - present))


def beside(frame: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """The input and its scores. An input column with one of the new names is kept under another."""
    kept = frame.rename(columns={name: f"input_{name}" for name in scored.columns})
    return pd.concat([kept, scored], axis=1)
