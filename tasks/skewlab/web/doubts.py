"""When an answer is "unsure": the model hesitates, or the input is unlike what it was trained on."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from PIL import Image

from skewlab.data.rows import Column

MIN_PROBABILITY = 0.5
MIN_LEAD = 0.2
MIN_MOVE = 0.001
MIN_FAMILIAR = 0.5
SAMPLE_TEXTS, SAMPLE_CHARACTERS = 10_000, 400
MAX_CHOICES = 100
UNKNOWN_TEXT = "unknown_text"


@dataclass(frozen=True)
class Doubt:
    rule: str
    reason: str


def hesitation(probabilities: np.ndarray, classes: list[str]) -> list[Doubt]:
    first, second = np.argsort(-probabilities, kind="stable")[:2]
    if probabilities[first] - probabilities[second] < MIN_LEAD:
        return [
            Doubt("close", f"{classes[first]} leads {classes[second]} by under {MIN_LEAD * 100:.0f} points.")
        ]
    if probabilities[first] < MIN_PROBABILITY:
        return [Doubt("low", f"No class reaches {MIN_PROBABILITY:.0%}.")]
    return []


def unmoved(probabilities: np.ndarray, without_text: np.ndarray) -> list[Doubt]:
    """With skewed classes, a text of unknown words gets the common class, and a high probability for it."""
    if np.abs(probabilities - without_text).max() >= MIN_MOVE:
        return []
    return [Doubt(UNKNOWN_TEXT, "The model knows nothing in this text: an empty one gets the same answer.")]


def blank(image: Image.Image) -> list[Doubt]:
    flat = np.ptp(np.asarray(image), axis=(0, 1)).max() < 8
    return [Doubt("blank_image", "The image is one flat colour.")] if flat else []


class Seen:
    """What the study's rows look like. A clone that has pulled only the model has seen nothing."""

    def __init__(self, path: Path, columns: dict[str, Column]) -> None:
        self.columns = columns
        self.ranges: dict[str, tuple[float, float]] = {}
        self.categories: dict[str, pd.Index] = {}  # the commonest first
        self.trigrams: set[str] = set()
        self.floor = 0.0
        if not path.is_file():
            return
        with pq.ParquetFile(path) as file:
            for name in columns.keys() & set(file.schema_arrow.names):
                kind = columns[name].kind.name
                if name == "text":
                    # Rows are stored in the order of a hash, so the first ones are a fair sample.
                    self._read_texts(next(file.iter_batches(SAMPLE_TEXTS, columns=[name]))[name].to_pylist())
                elif kind == "category":
                    self.categories[name] = file.read([name])[name].to_pandas().value_counts().index
                elif kind in ("number", "date") and len(
                    values := file.read([name])[name].to_pandas().dropna()
                ):
                    self.ranges[name] = float(values.min()), float(values.max())

    def _read_texts(self, texts: list[str]) -> None:
        found = [each for text in texts if (each := _trigrams(text[:SAMPLE_CHARACTERS]))]
        held = found[::10]
        self.trigrams.update(*(each for place, each in enumerate(found) if place % 10))
        if held:
            # In a small study or a large alphabet, even the study's own texts are mostly new.
            self.floor = min(MIN_FAMILIAR, float(np.quantile([*map(self._familiar, held)], 0.01)))
        self.trigrams.update(*held)

    def _familiar(self, trigrams: set[str]) -> float:
        return len(trigrams & self.trigrams) / max(len(trigrams), 1)

    def choices(self, name: str) -> list[str]:
        return [each for each in self.categories.get(name, [])[:MAX_CHOICES] if each]

    def strange_text(self, text: str) -> list[Doubt]:
        if self._familiar(_trigrams(text)) >= self.floor:
            return []
        return [Doubt(UNKNOWN_TEXT, "The text is unlike the study's texts. It may be in another language.")]

    def strange_values(self, values: dict[str, object]) -> list[Doubt]:
        """`values` has a row's table columns, after conversion."""
        filled = {name: value for name, value in values.items() if value != "" and not pd.isna(value)}
        doubts = []
        if 2 * len(filled) < len(values):
            doubts.append(Doubt("mostly_empty", f"Only {len(filled)} of {len(values)} columns have a value."))
        if new := [self.columns[name].source for name, value in filled.items() if self._is_new(name, value)]:
            doubts.append(
                Doubt("unseen_value", f"No row of the study has such a value of {', '.join(new[:5])}.")
            )
        return doubts

    def _is_new(self, name: str, value: object) -> bool:
        if name in self.ranges and isinstance(value, float):
            low, high = self.ranges[name]
            margin = (high - low) / 2
            return not low - margin <= value <= high + margin
        return name in self.categories and value not in self.categories[name]


def _trigrams(text: str) -> set[str]:
    # Decomposed, a Hangul syllable is two or three letters, so a new ending is still mostly familiar.
    letters = f" {' '.join(unicodedata.normalize('NFD', text).casefold().split())} "
    return {letters[start : start + 3] for start in range(len(letters) - 2)}
