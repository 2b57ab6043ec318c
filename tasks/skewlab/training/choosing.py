"""Choosing a grid point and a decision on validation rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from skewlab.data.plan import stratified_parts
from skewlab.evaluation.metrics import Goal
from skewlab.strategies.base import Decision, log_probabilities, shifted

CROSS_FITS = 3


@dataclass(frozen=True)
class Validation:
    rows: np.ndarray
    y: np.ndarray
    group: np.ndarray
    counts: np.ndarray  # of the training rows
    candidates: list[np.ndarray]  # probabilities per grid point

    @classmethod
    def pooled(cls, rounds: list[Self]) -> Self:
        rows, y, group = (
            np.concatenate([getattr(each, name) for each in rounds]) for name in ("rows", "y", "group")
        )
        candidates = [
            np.concatenate(point) for point in zip(*(each.candidates for each in rounds), strict=True)
        ]
        return cls(rows, y, group, np.sum([each.counts for each in rounds], axis=0), candidates)


@dataclass(frozen=True)
class Choice:
    point: int
    shift: np.ndarray
    rows: np.ndarray
    probabilities: np.ndarray  # for `rows`, each under a shift that was tuned without it


def choose(validation: Validation, decision: Decision | None, goal: Goal) -> Choice:
    candidates = validation.candidates
    if decision is not None:
        # Scored on the rows that it was tuned on, a threshold would beat every other strategy by luck.
        part = stratified_parts(validation.group, validation.y, CROSS_FITS, salt=1)
        candidates = [_cross_fitted(each, part, validation, decision, goal) for each in candidates]
    point = (
        int(np.argmax([goal.merit(validation.y, each) for each in candidates])) if len(candidates) > 1 else 0
    )
    shift = np.zeros(len(validation.counts))
    if decision is not None:
        log_p = log_probabilities(validation.candidates[point])
        shift = decision.shift(log_p, validation.y, validation.counts, goal.utility)
    return Choice(point, shift, validation.rows, candidates[point])


def _cross_fitted(
    probabilities: np.ndarray, part: np.ndarray, validation: Validation, decision: Decision, goal: Goal
) -> np.ndarray:
    log_p, result = log_probabilities(probabilities), probabilities.copy()
    for held in (part == number for number in np.unique(part)):
        if not held.all():
            shift = decision.shift(log_p[~held], validation.y[~held], validation.counts, goal.utility)
            result[held] = shifted(probabilities[held], shift)
    return result
