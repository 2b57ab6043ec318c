"""Two versions of a study's results, compared on the test rows that they share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from skewlab.base.params import RANKING, Objective
from skewlab.base.status import FAILED, OK
from skewlab.evaluation import metrics
from skewlab.evaluation.bootstrap import Bootstrap, Key, joint_intervals, mean_draws, verdict
from skewlab.evaluation.metrics import Goal

MIN_COMMON = 20
NOT_COMPARABLE = "not comparable"


@dataclass
class Version:
    """What one revision's `report` stage made."""

    summary: dict[str, Any]
    table: pd.DataFrame
    code: dict[str, str]  # the hash of each part of the code that its stages ran
    digest: str | None  # of the predictions
    open_predictions: Callable[[], BinaryIO]

    def predictions(self, test_set: str, key: Key) -> pd.DataFrame:
        """One cell's, by id. All of them can take gigabytes."""
        wanted = zip(("test_set", "experiment", "strategy"), (test_set, *key), strict=True)
        with self.open_predictions() as file:
            rows = pd.read_parquet(file, filters=[(column, "==", value) for column, value in wanted])
        return rows.sort_values("id")

    def tested(self, test_set: str) -> pd.DataFrame:
        """The rows, on which all cells agree."""
        ran = self.table[(self.table["test_set"] == test_set) & (self.table["status"] == OK)]
        key = ("", "") if ran.empty else (ran["experiment"].iloc[0], ran["strategy"].iloc[0])
        return self.predictions(test_set, key).drop_duplicates("id")[["id", "label", "group"]]


@dataclass
class Change:
    test_set: str
    cell: str
    verdict: str
    before: float | None = None
    after: float | None = None
    interval: tuple[float, float] | None = None
    classes: list[str] = field(default_factory=list)

    @property
    def is_regression(self) -> bool:
        return self.verdict in ("worse", metrics.BELOW_FLOOR, FAILED)


@dataclass
class Comparison:
    metric: str
    facts: list[str]
    changes: list[Change]


def compare(old: Version, new: Version) -> Comparison:
    (study,) = new.summary["parameters"]["studies"].values()
    classes = new.summary["classes"]
    goal = Goal.of(Objective.parse(study["objective"], ""), list(classes), np.array(list(classes.values())))
    comparison = Comparison(goal.metric, list(_facts(old, new)), [])
    if new.digest and new.digest == old.digest and new.table.equals(old.table):
        comparison.changes.append(Change("test", "every cell", "same"))
        return comparison
    for test_set in pd.concat([new.table, old.table])["test_set"].unique():
        _compare_on(test_set, old, new, goal, comparison)
    return comparison


def _facts(old: Version, new: Version) -> Iterator[str]:
    before, after = old.summary, new.summary
    if (
        before["origin"].get("sources") != after["origin"].get("sources")
        or before["classes"] != after["classes"]
    ):
        moved = [
            f"{name} {after['classes'].get(name, 0) - before['classes'].get(name, 0):+,}"
            for name in before["classes"] | after["classes"]
            if before["classes"].get(name) != after["classes"].get(name)
        ]
        yield (
            f"Data changed: {before['rows']:,} rows before, {after['rows']:,} now"
            + f" ({', '.join(moved)})" * bool(moved)
        )
    yield from _parameter_changes(before["parameters"], after["parameters"], "")
    if code := sorted(part for part in old.code | new.code if old.code.get(part) != new.code.get(part)):
        yield f"Code changed: {', '.join(code)}"


def _parameter_changes(before: Any, after: Any, path: str) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _parameter_changes(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif before != after:
        whole_entry = path.count(".") == 1
        how = "added" if before is None else "removed"
        yield f"Parameter {path}: " + (how if whole_entry else f"{_shown(before)} -> {_shown(after)}")


def _shown(value: Any) -> str:
    return "unset" if value is None else str(value)


def _cells(version: Version, test_set: str) -> tuple[dict[Key, str], dict[str, Key]]:
    """Each cell's status, and each track's recommended cell."""
    rows = version.table[(version.table["test_set"] == test_set) & (version.table["track"] != "")]
    keys = list(zip(rows["experiment"], rows["strategy"], strict=True))
    best = {
        track: key
        for track, key, chosen in zip(rows["track"], keys, rows["recommended"], strict=True)
        if chosen == "true"
    }
    return dict(zip(keys, rows["status"], strict=True)), best


def _compare_on(test_set: str, old: Version, new: Version, goal: Goal, comparison: Comparison) -> None:
    (was, was_best), (now, now_best) = _cells(old, test_set), _cells(new, test_set)
    pairs = {" ".join(key): (key, key) for key in now if was.get(key) == now[key] == OK}
    picks = {}
    for track in now_best.keys() & was_best.keys():
        names = dict.fromkeys(" ".join(best[track]) for best in (was_best, now_best))
        picks[f"recommended{f' in {track}' * (track != 'main')}: {' -> '.join(names)}"] = (
            was_best[track],
            now_best[track],
        )

    tested = [version.tested(test_set) for version in (old, new)]
    common = tested[1].merge(tested[0][["id", "label"]]).sort_values("id")
    classes = list(new.summary["classes"])
    if (RANKING in old.table) != (RANKING in new.table) or classes != list(old.summary["classes"]):
        why = "the classes changed"
    elif len(common) < min(MIN_COMMON, *map(len, tested)) or common["label"].nunique() < 2:
        why = f"only {len(common):,} test rows are in both"
    else:
        why = ""
    if why and (pairs or picks):
        comparison.facts.append(f"Test set {test_set!r} is {NOT_COMPARABLE}: {why}")
        comparison.changes += [Change(test_set, name, NOT_COMPARABLE) for name in sorted(picks) + list(pairs)]
    elif not why:
        if len(common) < max(map(len, tested)):
            comparison.facts.append(
                f"Test set {test_set!r} changed, from {len(tested[0]):,} rows to {len(tested[1]):,}, so the two tables "
                f"are {NOT_COMPARABLE} as they stand. The scores here are on the {len(common):,} rows in common"
            )
        scorer = _Scorer(test_set, [old, new], common, classes, goal)
        # The recommended cells are the question, so they do not pay for the many comparisons below them.
        comparison.changes += scorer.changes(dict(sorted(picks.items()))) + scorer.changes(pairs)
    for key in was | now:
        if was.get(key) != now.get(key):
            state = (
                "removed"
                if key not in now
                else now[key]
                if now[key] != OK
                else "added"
                if key not in was
                else "runs now"
            )
            comparison.changes.append(Change(test_set, " ".join(key), state))


class _Scorer:
    def __init__(
        self, test_set: str, sides: list[Version], common: pd.DataFrame, classes: list[str], goal: Goal
    ) -> None:
        self.test_set, self.classes, self.goal = test_set, classes, goal
        self.sides, self.ids = sides, common["id"]
        y = pd.Index(classes, dtype="str").get_indexer(common["label"])
        self.bootstrap = Bootstrap(y, common["group"].to_numpy(), len(classes), seed=0)

    def _draws(self, side: int, key: Key) -> np.ndarray:
        """Resamples of the objective, each class's recall and each class's precision; the mean over seeds."""
        cell = self.sides[side].predictions(self.test_set, key)
        cell = cell[cell["id"].isin(self.ids)]
        if self.goal.metric == RANKING:
            return mean_draws(cell[RANKING].to_numpy(), 0)[None]
        repeats = []
        for _, rows in cell.groupby("repeat"):
            probabilities = rows[[f"p_{name}" for name in self.classes]].to_numpy()
            confusions = self.bootstrap.confusions(probabilities.argmax(axis=1))
            repeats.append(
                [
                    self.bootstrap.objective(self.goal, probabilities, confusions),
                    *metrics.recall(confusions).T,
                    *metrics.precision(confusions).T,
                ]
            )
        return np.asarray(np.mean(repeats, axis=0))

    def changes(self, pairs: dict[str, tuple[Key, Key]]) -> list[Change]:
        draws = [(self._draws(0, old), self._draws(1, new)) for old, new in pairs.values()]
        intervals = joint_intervals([after[0] - before[0] for before, after in draws])
        changes = []
        for name, (before, after), interval in zip(pairs, draws, intervals, strict=True):
            recalls, precisions = (after - before)[1 : 1 + len(self.classes)], np.s_[-len(self.classes) :, 0]
            moved = [
                f"{label} {recall[0]:+.3f}"
                for label, recall, bounds in zip(
                    self.classes, recalls, joint_intervals(list(recalls)), strict=True
                )
                if verdict(*bounds) != "within noise"
            ]
            said = "same" if np.array_equal(before, after) else verdict(*interval, self.goal.sign)
            if self.goal.misses_floor(after[precisions]) and not self.goal.misses_floor(before[precisions]):
                said = metrics.BELOW_FLOOR
            changes.append(Change(self.test_set, name, said, before[0, 0], after[0, 0], interval, moved))
        return changes
