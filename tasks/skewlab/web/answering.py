"""One question to one study's model."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from skewlab.base.errors import SkewlabError, unknown
from skewlab.data.read import column_name
from skewlab.data.values import convert
from skewlab.predicting import StudyModel
from skewlab.web import doubts
from skewlab.web.explaining import Part, leave_out, word_spans
from skewlab.web.questions import Question
from skewlab.web.reading import read_row

# Models share tokenizers, TensorFlow's options and the thread limits, none of which is safe across threads.
ONE_AT_A_TIME = threading.Lock()
ROLES = ("text", "image")


@dataclass(frozen=True)
class Answer:
    prediction: str
    probabilities: dict[str, float]  # the likeliest first
    unsure: bool
    doubts: list[doubts.Doubt]
    track: str
    ignored: list[str]  # inputs that were given, and that the track does not read
    words: list[Part] | None


class Answerer:
    """Inputs go by their names inside the study: `text`, `image`, and one for each table column."""

    def __init__(self, model: StudyModel, rows: Path) -> None:
        self.model, self.classes = model, model.classes
        with ONE_AT_A_TIME:
            # All now, so that a run which replaces the files later cannot mix two versions.
            self.pipelines = {track: model.pipeline(track) for track in model.columns}
        self.tracks = {track: pipeline.columns for track, pipeline in self.pipelines.items()}  # best first
        self.inputs = {name: column for each in self.tracks.values() for name, column in each.items()}
        self.table = {column.source: name for name, column in self.inputs.items() if name not in ROLES}
        self.seen = doubts.Seen(rows, self.inputs)
        self._without_text: dict[str, np.ndarray] = {}

    def answer(self, question: Question) -> Answer:
        with _as_file(question.image) as image:
            given = self._given(question, image)
            track = self._track(set(given), question.track)
            row = read_row(given, self.tracks[track])
            with ONE_AT_A_TIME:
                probabilities = self.pipelines[track].probabilities(row)[0]
                found = self._doubts(question, row, track, probabilities)
                words = None
                if question.explain and "text" in row:
                    text, ask = question.text, partial(self._with_texts, row, track)
                    words = leave_out(text, word_spans(text), probabilities, self.classes, ask)
        order = np.argsort(-probabilities, kind="stable")
        return Answer(
            prediction=self.classes[order[0]],
            probabilities={self.classes[each]: round(float(probabilities[each]), 6) for each in order},
            unsure=bool(found),
            doubts=found,
            track=track,
            ignored=[self._shown(name) for name in given if name not in row],
            words=words,
        )

    def _given(self, question: Question, image: str) -> dict[str, str]:
        given = {"text": question.text, "image": image}
        for written, value in question.columns.items():
            # `table` has no image column, so nothing that a client writes is opened as a path.
            if (source := column_name(written)) not in self.table:
                raise unknown("column", source, self.table)
            given[self.table[source]] = value
        return {name: value for name, value in given.items() if value.strip()}

    def _track(self, given: set[str], wanted: str | None) -> str:
        """Text and image must be there. Of the table columns one will do, since models allow for gaps."""
        if wanted and wanted not in self.tracks:
            raise unknown("track", wanted, self.tracks)
        needs = []
        for track in [wanted] if wanted else self.tracks:
            roles = [role for role in ROLES if role in self.tracks[track]]
            table = self.tracks[track].keys() - ROLES
            if given.issuperset(roles) and (not table or given & table):
                return track
            names = ["an image" if role == "image" else "some text" for role in roles]
            needs.append(" and ".join(names + ["a value for at least one column"] * bool(table)))
        raise SkewlabError(f"Give {', or '.join(dict.fromkeys(needs))}.")

    def _with_texts(self, row: pd.DataFrame, track: str, texts: list[str]) -> np.ndarray:
        rows = row.iloc[[0] * len(texts)].reset_index(drop=True)
        rows["text"] = convert(pd.Series(texts, dtype="str"), self.inputs["text"].kind)
        return self.pipelines[track].probabilities(rows)

    def _doubts(
        self, question: Question, row: pd.DataFrame, track: str, probabilities: np.ndarray
    ) -> list[doubts.Doubt]:
        columns, found = self.tracks[track], []
        if list(columns) == ["text"]:
            if track not in self._without_text:
                self._without_text[track] = self._with_texts(row, track, [""])[0]
            found += doubts.unmoved(probabilities, self._without_text[track])
        if "text" in columns and not found:
            found += self.seen.strange_text(question.text)
        if "image" in columns and question.image:
            found += doubts.blank(question.image)
        if table := [name for name in columns if columns[name].kind.name not in ROLES]:
            values = dict(zip(row.columns, row.to_numpy(object)[0], strict=True))
            found += self.seen.strange_values({name: values[name] for name in table})
        return found + doubts.hesitation(probabilities, self.classes)

    def _shown(self, name: str) -> str:
        return name if name in ROLES else self.inputs[name].source


@contextmanager
def _as_file(image: Image.Image | None) -> Iterator[str]:
    """Models read images from files. This one is private, holds only pixels, and lasts for one answer."""
    if image is None:
        yield ""
        return
    with tempfile.NamedTemporaryFile(prefix="skewlab-", suffix=".bmp") as file:
        image.save(file, "BMP")
        file.flush()
        yield file.name
