"""Features come in two steps, so that the costly one runs once and nothing is learnt from held-out rows.

`Extractor.extract` looks at one row at a time: it counts n-grams, or runs a frozen network.
Whatever needs many rows, such as a vocabulary or a scale, is a `Learner`, fitted anew on each training set.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from skewlab.base.errors import NotApplicable
from skewlab.base.settings import Settings
from skewlab.data.rows import Column, Profile

Values = Any  # a data frame, an array or a sparse matrix, with a row per row


class Learner:
    """Learns nothing. Subclasses do."""

    categories: Sequence[slice] = ()  # the one-hot blocks among the output columns

    def fit(self, values: Values) -> Self:
        return self

    def transform(self, values: Values) -> Values:
        return values

    def about(self, encoded: Values, cache: Path | None) -> Any:
        """What a model needs beside the values, given the training rows as `transform` gave them."""
        return None


class Extractor(Settings):
    taught_by: ClassVar[tuple[str, ...]] = ()  # further inputs, which training reads and predicting does not

    def columns(self, profile: Profile) -> list[str]:
        """The inputs that this reads."""
        raise NotImplementedError

    def pinned(self) -> Self:
        """These settings, with anything that could change under the same name made exact."""
        return self

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> Values:
        """`rows` has this extractor's columns. `cache` is a folder for work worth keeping."""
        raise NotImplementedError

    def learner(self) -> Learner:
        return Learner()

    def describe(self, values: Values) -> dict[str, list[int]]:
        """For the report, by title: how many rows have none of something, one, two and so on."""
        return {}


def role_column(role: str, profile: Profile) -> list[str]:
    if role not in profile.inputs:
        raise NotApplicable(
            profile.origin.get("absent", {}).get(role, f"the study has no {role} column (`data.{role}`)")
        )
    return [role]


@dataclass(frozen=True)
class Block:
    """One input of a model."""

    values: Values
    learner: Callable[[], Learner] = Learner

    def take(self, rows: np.ndarray) -> Values:
        return self.values.iloc[rows] if isinstance(self.values, pd.DataFrame) else self.values[rows]


class Encoder:
    """The learners of a model's inputs, fitted on one training set, with their outputs side by side."""

    def __init__(self, blocks: Sequence[Block], rows: np.ndarray) -> None:
        self.learners = [block.learner().fit(block.take(rows)) for block in blocks]
        self.categories: list[slice] = []
        start = 0
        for learner, block in zip(self.learners, blocks, strict=True):
            self.categories += [slice(start + each.start, start + each.stop) for each in learner.categories]
            start += learner.transform(block.take(rows[:1])).shape[1] if len(blocks) > 1 else 0

    def about(self, encoded: Values, cache: Path | None) -> Any:
        return self.learners[0].about(encoded, cache) if len(self.learners) == 1 else None

    def encode(self, blocks: Sequence[Block], rows: np.ndarray) -> Values:
        parts = [
            learner.transform(block.take(rows)) for learner, block in zip(self.learners, blocks, strict=True)
        ]
        if len(parts) == 1:
            return parts[0]
        if any(map(sparse.issparse, parts)):
            return sparse.hstack([sparse.csr_matrix(part, dtype=np.float32) for part in parts], "csr")
        return np.hstack(parts)


@dataclass
class Reader:
    """An extractor, and the columns that it reads."""

    extractor: Extractor
    columns: dict[str, Column]

    def block(self, rows: pd.DataFrame) -> Block:
        return Block(self.extractor.extract(rows[list(self.columns)], None))


@dataclass
class Extracted:
    reader: Reader
    values: Values

    @property
    def block(self) -> Block:
        return Block(self.values, self.reader.extractor.learner)


class OfText(Extractor):
    def columns(self, profile: Profile) -> list[str]:
        return role_column("text", profile)
