"""A study's recommended model, on new rows."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError, unknown
from skewlab.data.books import Cutting, texts_under
from skewlab.data.images import SUFFIXES, images_under, located
from skewlab.data.read import as_strings, column_name, read_table, read_text
from skewlab.data.rows import read_inputs
from skewlab.evaluation.passages import vote
from skewlab.saved import read_model
from skewlab.training.refit import Pipeline

BATCH = 20_000


class StudyModel:
    """The recommended cell of each track, refitted on all labelled rows."""

    def __init__(self, root: Path, name: str) -> None:
        self.folder, saved = root / "models" / name, read_model(root, name, ranks=False)
        self.classes: list[str] = saved["classes"]
        self.columns: dict[str, list[str]] = {
            track: each["columns"] for track, each in saved["tracks"].items()
        }
        self.image: str | None = saved["image"]  # the column of image paths
        # For a study of rows that were cut from long texts.
        self.cutting = Cutting(**saved["cutting"]) if "cutting" in saved else None
        self._pipelines: dict[str, Pipeline] = {}

    def predict(self, frame: pd.DataFrame, track: str | None = None) -> pd.DataFrame:
        """`frame` with `prediction` and `p_CLASS` columns. By default, the best track whose columns it has."""
        scored = self.score(as_strings(frame), track).set_axis(frame.index)
        return beside(frame, scored)

    def predict_file(self, path: Path, track: str | None = None) -> pd.DataFrame:
        """The same for a table, an image, or a folder of images. A long text gives one row."""
        if self.cutting and (path.is_dir() or path.suffix.lower() == ".txt"):
            if not (files := texts_under(path) if path.is_dir() else [path]):
                raise SkewlabError(f"{path} holds no .txt file. Check the path.")
            return pd.concat([self._whole(file, track) for file in files], ignore_index=True)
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
        return self._framed(probabilities, table.index)

    def cut_and_score(self, text: str, track: str | None = None) -> tuple[list[str], np.ndarray]:
        """A long text's rows, cut as the study's were, and their probabilities: by default, the main track's."""
        assert self.cutting is not None
        track = track or ("main" if "main" in self.columns else None)
        if not (rows := self.cutting.cut(text)):
            raise SkewlabError("It holds no sentence of prose. Give a longer text.")
        return rows, self.score(pd.DataFrame({"text": rows}, dtype="str"), track).iloc[:, 1:].to_numpy()

    def _whole(self, file: Path, track: str | None) -> pd.DataFrame:
        text = read_text(file)
        try:
            rows, probabilities = self.cut_and_score(text, track)
        except SkewlabError as error:
            raise SkewlabError(f"{file.name}: {error}") from None
        about = pd.DataFrame({"file": [str(file)], "rows": [len(rows)]})
        return beside(about, self._framed(vote(probabilities[None]), about.index))

    def _framed(self, probabilities: np.ndarray, index: pd.Index) -> pd.DataFrame:
        scored = pd.DataFrame(probabilities, index, [f"p_{name}" for name in self.classes])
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
