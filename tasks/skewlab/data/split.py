"""Assigning rows to parts, so that copies and groupmates never sit on both sides."""

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Splitting
from skewlab.data.duplicates import components, duplicate_links, equal_links
from skewlab.data.plan import (
    COLLAPSED,
    OVERLAP,
    Fold,
    Round,
    Split,
    leave_one_out,
    seeded_hash,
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
    facts = {"method": settings.method, "duplicate_rows": len(np.unique(copies))}
    given = settings.method in ("column", "time")
    collapsed = np.zeros(len(rows), bool) if given else _collapse(copies, y, settings.folds)
    group = _groups(rows, copies, collapsed, seed)

    rare = np.bincount(y).min() / settings.folds < ENOUGH_TO_CHOOSE and len(rows) < ALWAYS_ONE_FROM
    thorough = settings.validation == "all" or (settings.validation == "auto" and rare)
    if not given:
        part, rounds = _cross_validation(group, y, ~collapsed, settings, thorough)
    elif settings.method == "column" and len(rows) and rows["split"].str.fullmatch(r"\d+").all():
        part, rounds = _own_folds(rows["split"], thorough)
    else:
        side = _named_sides(rows) if settings.method == "column" else _sides_by_time(rows, settings.folds)
        part, rounds = _holdout(side, group, y, settings, thorough)
        facts["test_rows_with_overlap"] = int((np.isin(group, group[side != TEST]) & (side == TEST)).sum())

    facts |= {
        "groups": len(np.unique(group[part >= 0])),
        "collapsed_rows": int(collapsed.sum()),
        "overlap_rows": int((part == OVERLAP).sum()),
    }
    return Split(part, group, rounds, facts)


def _collapse(links: np.ndarray, y: np.ndarray, folds: int) -> np.ndarray:
    """In a crowd of duplicates that would fill half a fold, all but one row of each class."""
    crowd = components(len(y), links)
    size = np.bincount(crowd)[crowd]
    oversize = size > max(len(y) / (2 * folds), 10)
    return np.asarray(oversize & pd.DataFrame({"crowd": crowd, "y": y}).duplicated())


def _groups(rows: pd.DataFrame, copies: np.ndarray, collapsed: np.ndarray, seed: int) -> np.ndarray:
    keys, links = rows["id"].to_numpy(), copies
    if "group" in rows:
        named = (rows["group"] != "").to_numpy() & ~collapsed
        links = np.concatenate([copies, equal_links(rows["group"], named)])
        # Keyed by its name, a group stays in place when it gains rows.
        keys = np.where(named, pd.util.hash_pandas_object(rows["group"], index=False).to_numpy(), keys)
    smallest = pd.Series(keys).groupby(components(len(rows), links)).transform("min")
    return seeded_hash(smallest.to_numpy(), seed)


def _rounds(count: int, tested: int, thorough: bool) -> list[Round]:
    """Rounds share validation fits: the fit without parts i and j checks round i on j, and round j on i."""
    rounds = []
    for test in leave_one_out(tuple(range(count)), tuple(range(tested))):
        partner = test.held ^ 1 if test.held ^ 1 < count else 0
        rounds.append(Round(test, leave_one_out(test.train, test.train if thorough else (partner,))))
    return rounds


def _cross_validation(
    group: np.ndarray, y: np.ndarray, used: np.ndarray, settings: Splitting, thorough: bool
) -> tuple[np.ndarray, list[Round]]:
    part = np.full(len(y), COLLAPSED)
    tested = settings.folds if settings.method == "kfold" else 1
    part[used] = stratified_parts(group[used], y[used], settings.folds)
    return part, _rounds(settings.folds, tested, thorough)


def _own_folds(column: pd.Series, thorough: bool) -> tuple[np.ndarray, list[Round]]:
    part, numbers = pd.factorize(column.astype(int), sort=True)
    if not 3 <= len(numbers) <= 20:
        raise SkewlabError(
            f"The split column holds {len(numbers)} different numbers. "
            "Number 3 to 20 folds, or write train, validation and test."
        )
    return part, _rounds(len(numbers), len(numbers), thorough)


def _named_sides(rows: pd.DataFrame) -> np.ndarray:
    side = rows["split"].map(SIDES)
    if side.isna().any():
        row = rows[side.isna()].nsmallest(1, "line").iloc[0]
        raise SkewlabError(
            f"Line {row['line']}: the split is {row['split']!r}. Write train, validation or test."
        )
    for name in ("train", "test"):
        if not (side == SIDES[name]).any():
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
    side: np.ndarray, group: np.ndarray, y: np.ndarray, settings: Splitting, thorough: bool
) -> tuple[np.ndarray, list[Round]]:
    """The test rows stay as given. Rows on an earlier side that are linked to a later one are left out."""
    used = side == pd.Series(side).groupby(group).transform("max").to_numpy()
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
