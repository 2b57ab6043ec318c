"""Which rows are trained on, which make choices, and which only score."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

OVERLAP = -1  # left out of training because a copy or a groupmate is held out
COLLAPSED = -2  # one of a crowd of duplicates, for which another row stands
LOOSE = 100  # the first number of the parts that ignore groups


@dataclass(frozen=True)
class Fold:
    """A fit on some parts, and the part that it then predicts."""

    train: tuple[int, ...]
    held: int


@dataclass(frozen=True)
class Round:
    """One test fold, and the validation folds inside its training rows."""

    test: Fold
    checks: tuple[Fold, ...]
    test_set: str = "test"

    @property
    def is_loose(self) -> bool:
        return self.test.held >= LOOSE


@dataclass
class Split:
    part: np.ndarray
    group: np.ndarray  # a seeded hash, shared by rows that must stay together
    rounds: list[Round]
    facts: dict[str, Any] = field(default_factory=dict)
    loose: np.ndarray | None = None  # a second partition, in which only copies stay together

    def rows(self, *parts: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.partition(parts[0]), parts))

    def partition(self, part: int) -> np.ndarray:
        """Each row's part, in the partition to which `part` belongs."""
        return self.part if part < LOOSE or self.loose is None else self.loose

    @property
    def extra_parts(self) -> list[int]:
        """Those of the test sets beside the main one. They may repeat each other's rows, and are never fitted on."""
        return [round_.test.held for round_ in self.rounds if round_.test_set != "test"]

    def validation_rows(self, round_: Round) -> np.ndarray:
        return self.rows(*(check.held for check in round_.checks))

    @cached_property
    def test_rows(self) -> np.ndarray:
        """Every round's test rows, in the order in which experiments store their predictions."""
        return np.concatenate([self.rows(round_.test.held) for round_ in self.rounds])

    @cached_property
    def test_sets(self) -> dict[str, np.ndarray]:
        """For each test set, its positions in `test_rows`."""
        sizes = [len(self.rows(round_.test.held)) for round_ in self.rounds]
        names = np.repeat([round_.test_set for round_ in self.rounds], sizes)
        return {round_.test_set: np.flatnonzero(names == round_.test_set) for round_ in self.rounds}


def seeded_hash(values: np.ndarray, seed: int) -> np.ndarray:
    return np.asarray(pd.util.hash_array(values ^ pd.util.hash_array(np.array([seed + 1], np.uint64))))


def stratified_parts(group: np.ndarray, y: np.ndarray, count: int, salt: int = 0) -> np.ndarray:
    """Cut each class's groups, ranked by hash, into `count` runs with about as many rows each.

    A group counts towards its rarest class. New rows only move the groups that lie next to a cut.
    """
    rows = pd.DataFrame({"group": seeded_hash(group, salt), "y": y, "rarity": np.bincount(y)[y]})
    rarest = rows.sort_values(["rarity", "y"]).drop_duplicates("group").set_index("group")["y"]
    sizes = rows["y"].eq(rows["group"].map(rarest)).groupby(rows["group"]).sum()
    parts = pd.Series(0, sizes.index)
    for label, weights in sizes.groupby(rarest):
        # Turning by class spreads the leftovers of small classes over the parts.
        parts.loc[weights.index] = (_cut(weights.to_numpy(), count) + label) % count
    return np.asarray(rows["group"].map(parts), np.int64)


def _cut(weights: np.ndarray, count: int) -> np.ndarray:
    """Part numbers for a run of groups. No part stays empty while another has two."""
    if len(weights) <= count:
        return np.arange(len(weights))
    middles = (np.cumsum(weights) - weights / 2) / weights.sum()
    starts = [0]
    for part in range(1, count):
        wanted = int(np.searchsorted(middles, part / count))
        starts.append(min(max(wanted, starts[-1] + 1), len(weights) - (count - part)))
    return np.searchsorted(starts, np.arange(len(weights)), side="right") - 1


def leave_one_out(parts: tuple[int, ...], held: tuple[int, ...]) -> tuple[Fold, ...]:
    """For each of `held`, a fold that trains on the rest of `parts`."""
    return tuple(Fold(tuple(part for part in parts if part != one), one) for one in held)
