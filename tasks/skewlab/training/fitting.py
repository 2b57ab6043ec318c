"""Fitting cells on one training set, and predicting rows that it does not hold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from skewlab.base.errors import LeakError, SkewlabError
from skewlab.data.plan import stratified_parts
from skewlab.features.base import Block, Encoder
from skewlab.models.base import Model
from skewlab.strategies import Recipe
from skewlab.strategies.base import Log, Predictor, TrainingSet

WATCH_ONE_IN = 8


@dataclass(frozen=True)
class Labels:
    ids: np.ndarray
    y: np.ndarray
    group: np.ndarray
    classes: list[str]
    soft: np.ndarray | None = None
    cache: Path | None = None  # for checkpoints


@dataclass
class FittedModel:
    encoder: Encoder
    predictor: Predictor
    fitted_on: np.ndarray  # row ids
    log: Log

    def probabilities(self, blocks: Sequence[Block], rows: np.ndarray) -> np.ndarray:
        return self._checked(self.encoder.encode(blocks, rows))

    def score(self, encoded: object, ids: np.ndarray) -> np.ndarray:
        """Probabilities that will be scored, and so must be for rows that the model has not seen."""
        if seen := np.isin(ids, self.fitted_on).sum():
            raise LeakError(f"{seen} of the rows to score were fitted on")
        return self._checked(encoded)

    def _checked(self, encoded: object) -> np.ndarray:
        probabilities = np.asarray(self.predictor.probabilities(encoded), np.float32)
        if not np.isfinite(probabilities).all():
            raise SkewlabError("the model gives NaN probabilities")
        return probabilities


@dataclass
class Bench:
    """One training set, encoded once for all the cells that are fitted on it."""

    blocks: Sequence[Block]
    rows: np.ndarray
    labels: Labels
    _encoded: dict[bytes, object] = field(default_factory=dict)

    @cached_property
    def encoder(self) -> Encoder:
        with warnings.catch_warnings(action="ignore"):
            return Encoder(self.blocks, self.rows)

    def encoded(self, rows: np.ndarray) -> object:
        if (key := rows.tobytes()) not in self._encoded:
            self._encoded[key] = self.encoder.encode(self.blocks, rows)
        return self._encoded[key]

    def training_set(self, seed: int, stops_early: bool) -> TrainingSet:
        y = self.labels.y[self.rows]
        soft = None if self.labels.soft is None else self.labels.soft[self.rows]
        data = TrainingSet(
            self.encoded(self.rows),
            y,
            self.labels.classes,
            seed,
            self.encoder.categories,
            soft=soft,
            cache=self.labels.cache,
            group=self.labels.group[self.rows],
            about=self.encoder.about(self.encoded(self.rows), self.labels.cache),
        )
        if not stops_early:
            return data
        watched = stratified_parts(self.labels.group[self.rows], y, WATCH_ONE_IN, salt=seed + 1) == 0
        # A class never gives up its last rows.
        watched &= np.bincount(y[~watched], minlength=len(data.classes))[y] >= 2
        watch = data.take(np.flatnonzero(watched))
        if np.count_nonzero(watch.counts) < 2:
            return data
        return data.take(np.flatnonzero(~watched)).changed(watch=watch)

    def fit(self, data: TrainingSet, recipe: Recipe, model: Model) -> FittedModel:
        log = Log()
        with warnings.catch_warnings(record=True, action="always") as caught:
            predictor = recipe.fit(data, model.fit, log)
        if any(warning.category.__name__ == "ConvergenceWarning" for warning in caught):
            log.notes.append("the solver stopped before it converged")
        log.notes += getattr(predictor, "notes", [])
        return FittedModel(self.encoder, predictor, self.labels.ids[self.rows], log)
