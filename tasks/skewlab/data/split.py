"""Assigning rows to parts, so that copies and groupmates never sit on both sides."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Loose, Splitting
from skewlab.data.duplicates import components, duplicate_links
from skewlab.data.grouping import Grouping, group_rows
from skewlab.data.plan import (
    COLLAPSED,
    LOOSE,
    OVERLAP,
    Fold,
    Round,
    Split,
    leave_one_out,
    stratified_parts,
)
from skewlab.data.rows import Profile, class_codes

TRAIN, VALIDATION, TEST = range(3)
SIDES = {
    **dict.fromkeys(["train", "training", "trn"], TRAIN),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development"], VALIDATION),
    **dict.fromkeys(["test", "testing", "tst", "holdout"], TEST),
}
# With fewer rows of the rarest class than this, one validation part is too noisy to choose on.
ENOUGH_TO_CHOOSE = 100
ALWAYS_ONE_FROM = 30_000


def make_split(rows: pd.DataFrame, profile: Profile, settings: Splitting, seed: int) -> Split:
    y = class_codes(rows, profile)
    copies = duplicate_links(rows, profile.table_columns, settings.similarity)
    rare = np.bincount(y).min() / settings.folds < ENOUGH_TO_CHOOSE and len(rows) < ALWAYS_ONE_FROM
    thorough = settings.validation == "all" or (settings.validation == "auto" and rare)
    facts: dict[str, Any] = {"method": settings.method, "duplicate_rows": len(np.unique(copies))}

    if settings.method in ("kfold", "stratified"):
        grouping = group_rows(rows, copies, y, None, settings.folds, seed)
        part, rounds = _cross_validation(grouping.key, y, ~grouping.left_out, settings, thorough)
    elif settings.method == "rotate":
        grouping = group_rows(rows, copies, y, None, settings.folds, seed)
        part, rounds = _rotation(rows, grouping, y, settings, thorough)
    elif settings.method == "column" and rows["split"].str.fullmatch(r"\d+").all():
        part, rounds = _own_folds(rows["split"], thorough)
        # Every row is a test row once, so none is left out. The suite checks that folds keep groups whole.
        grouping = group_rows(rows, copies, y, np.full(len(y), TEST), settings.folds, seed)
    else:
        side = (
            _named_sides(rows, settings)
            if settings.method == "column"
            else _sides_by_time(rows, settings.folds)
        )
        grouping = group_rows(rows, copies, y, side, settings.folds, seed)
        part, rounds = _holdout(side, grouping, y, settings, thorough)
        for number, name in enumerate(settings.test_sets, rounds[0].test.held + 1):
            part[rows["split"] == name] = number
            if (part == number).any():
                rounds.append(Round(Fold(rounds[0].test.train, number), rounds[0].checks, name))
        earlier, crowd = side != TEST, components(len(y), copies)
        overlapping = np.isin(grouping.key, grouping.key[earlier]) | np.isin(crowd, crowd[earlier])
        facts["test_rows_with_overlap"] = int((overlapping & ~earlier).sum())

    facts |= {
        "groups": len(np.unique(grouping.key[part >= 0])),
        "collapsed_rows": int((part == COLLAPSED).sum()),
        "overlap_rows": int((part == OVERLAP).sum()),
    }
    split = Split(part, grouping.key, rounds, facts)
    if settings.loose:
        alone = group_rows(rows.filter(["id"]), copies, y, None, settings.loose.folds, seed)
        _add_loose(split, alone.key, y, settings.loose)
    return split


def _add_loose(split: Split, key: np.ndarray, y: np.ndarray, settings: Loose) -> None:
    used = (split.part >= 0) & ~np.isin(split.part, split.extra_parts)
    split.loose = np.full(len(y), COLLAPSED)
    split.loose[used] = LOOSE + stratified_parts(key[used], y[used], settings.folds, salt=3)
    tested = min(settings.tested, settings.folds)
    split.rounds += [
        replace(round_, test_set=settings.name)
        for round_ in fold_rounds(settings.folds, tested, False, LOOSE)
    ]


def _rotation(
    rows: pd.DataFrame, grouping: Grouping, y: np.ndarray, settings: Splitting, thorough: bool
) -> tuple[np.ndarray, list[Round]]:
    """Each class's groups take turns to be held out, in no more folds than the class with the fewest has."""
    used = ~grouping.left_out
    fewest = pd.Series(grouping.key[used]).groupby(y[used]).nunique().min()
    count = int(np.clip(fewest, 2, settings.folds))
    part = np.full(len(y), COLLAPSED)
    part[used] = stratified_parts(grouping.key[used], y[used], count)
    if count > 2:
        return part, fold_rounds(count, count, thorough)
    # One group is left to train on, so choices are made between its two halves.
    late = rows["line"].groupby(grouping.key).rank(pct=True).to_numpy() > 0.5
    halves = [(2, 3), (2, 3), (0, 1), (0, 1)]
    rounds = [Round(Fold(train, held), leave_one_out(train, train)) for held, train in enumerate(halves)]
    return np.where(used, 2 * part + late, part), rounds


def fold_rounds(count: int, tested: int, thorough: bool, first: int = 0) -> list[Round]:
    """Rounds share validation fits: the fit without parts i and j checks round i on j, and round j on i."""
    rounds, parts = [], tuple(range(first, first + count))
    for test in leave_one_out(parts, parts[:tested]):
        partner = test.held ^ 1 if test.held ^ 1 in parts else first
        rounds.append(Round(test, leave_one_out(test.train, test.train if thorough else (partner,))))
    return rounds


def _cross_validation(
    group: np.ndarray, y: np.ndarray, used: np.ndarray, settings: Splitting, thorough: bool
) -> tuple[np.ndarray, list[Round]]:
    part = np.full(len(y), COLLAPSED)
    tested = settings.folds if settings.method == "kfold" else 1
    part[used] = stratified_parts(group[used], y[used], settings.folds)
    return part, fold_rounds(settings.folds, tested, thorough)


def _own_folds(column: pd.Series, thorough: bool) -> tuple[np.ndarray, list[Round]]:
    part, numbers = pd.factorize(column.astype(int), sort=True)
    if not 3 <= len(numbers) <= 20:
        raise SkewlabError(
            f"The split column holds {len(numbers)} different numbers. "
            "Number 3 to 20 folds, or write train, validation and test."
        )
    return part, fold_rounds(len(numbers), len(numbers), thorough)


def _named_sides(rows: pd.DataFrame, settings: Splitting) -> np.ndarray:
    side = rows["split"].map(SIDES | dict.fromkeys(settings.test_sets, TEST))
    if side.isna().any():
        row = rows[side.isna()].nsmallest(1, "line").iloc[0]
        raise SkewlabError(
            f"Line {row['line']}: the split is {row['split']!r}. Write train, validation or test."
        )
    for name in ("train", "test"):
        if not (rows["split"].map(SIDES) == SIDES[name]).any():
            raise SkewlabError(
                f"The split column marks no row as {name!r}. Mark some, or leave the column out."
            )
    return np.asarray(side, np.int64)


def _sides_by_time(rows: pd.DataFrame, folds: int) -> np.ndarray:
    """The last share of the rows tests, and the last share of the rest validates. Ties stay together."""
    time = rows["time"].to_numpy()
    if np.isnan(time).any():
        raise SkewlabError(
            f"Line {rows['line'][np.isnan(time)].min()} has no time. Fill it in, or remove the row."
        )
    moments, counts = np.unique(time, return_counts=True)
    if len(moments) < 3:
        raise SkewlabError("A split by time needs three different times or more. Choose another column.")
    kept = 1 - 1 / folds
    validation, test = np.searchsorted(np.cumsum(counts), [len(time) * kept**2, len(time) * kept], "right")
    test = np.clip(test, 2, len(moments) - 1)
    return np.searchsorted(moments[[np.clip(validation, 1, test - 1), test]], time, "right")


def _holdout(
    side: np.ndarray, grouping: Grouping, y: np.ndarray, settings: Splitting, thorough: bool
) -> tuple[np.ndarray, list[Round]]:
    """The test rows stay as given. Rows on an earlier side that are linked to a later one are left out."""
    group = grouping.key
    used = ~grouping.left_out & (side == pd.Series(side).groupby(group).transform("max").to_numpy())
    training = used & (side == TRAIN)
    if not training.any():
        raise SkewlabError(
            "Every training row has a copy or a groupmate among the held-out rows, so none is left. "
            "Use a split that keeps groups apart, or leave `group` out."
        )
    count = settings.folds
    train, validation, test = tuple(range(count)), count, count + 1
    part = np.select([~used, side == VALIDATION], [OVERLAP, validation], test)
    part[training] = stratified_parts(group[training], y[training], count)
    if not (part == validation).any():
        return part, [Round(Fold(train, test), leave_one_out(train, train if thorough else (0,)))]
    # The latest rows matter most to a forecast. An official split is trained as published.
    final = (*train, validation) if settings.method == "time" else train
    return part, [Round(Fold(final, test), (Fold(train, validation),))]
