"""A study's table: every cell scored on the same rows, beside the majority class."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from skewlab.base.params import PASSAGE
from skewlab.base.processes import run_all
from skewlab.base.status import OK
from skewlab.data.plan import Split
from skewlab.evaluation import metrics
from skewlab.evaluation.bootstrap import Bootstrap, Key, compare, interval, joint_intervals, verdict
from skewlab.evaluation.cells import Cell, Outcome
from skewlab.evaluation.metrics import Goal
from skewlab.evaluation.passages import vote

MAJORITY = "majority"
COLUMNS = [
    *("test_set", "experiment", "strategy", "status", "reason", "recommended", "track", "optimistic"),
    *("accuracy", "balanced_accuracy", "macro_f1", "macro_f1_low", "macro_f1_high"),
    *("weighted_f1", "mcc", "g_mean", "roc_auc", "pr_auc", "calibration_error", "brier"),
    *("objective", "score", "score_low", "score_high", "seed_sd", "validation"),
    *("gain", "gain_low", "gain_high", "versus_none", "versus_recommended", "versus_chance"),
    *("rows", "chosen", "notes"),
]
CLASS_COLUMNS = ("recall", "precision", "train", "resampled")


@dataclass
class Entry:
    """One cell on one test set."""

    test_set: str
    experiment: str
    track: str
    cell: Cell
    recommended: bool
    rows: np.ndarray
    probabilities: np.ndarray | None  # (seed, row, class)
    scores: dict[str, Any] = field(default_factory=dict)
    draws: dict[str, np.ndarray] = field(default_factory=dict)

    def as_row(self, classes: list[str]) -> dict[str, Any]:
        cell = self.cell
        row = dict.fromkeys([*COLUMNS, *(f"{kind}_{name}" for kind in CLASS_COLUMNS for name in classes)])
        row |= {name: getattr(self, name) for name in ("test_set", "experiment", "track", "recommended")}
        row |= {"strategy": cell.strategy, "status": cell.status, "reason": cell.reason}
        row |= {"chosen": shown_options(cell.options)}
        row |= {"notes": "; ".join(cell.notes)}
        per_class = {"train": cell.counts, "resampled": cell.resampled}
        for name, value in (self.scores | per_class).items():
            if name in CLASS_COLUMNS:
                row |= {f"{name}_{label}": each for label, each in zip(classes, value, strict=False)}
            else:
                row[name] = value
        return {name: rounded(value) for name, value in row.items()}


def shown_options(options: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in options.items())


def rounded(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else round(float(value), 4) + 0.0
    return value


def recommend(outcomes: dict[str, Outcome], tracks: dict[str, str]) -> dict[str, tuple[str, Cell]]:
    """Per track, the experiment and cell with the best validation score. Of equals, the first listed wins."""
    ran = [(name, cell) for name, outcome in outcomes.items() for cell in outcome.cells if cell.status == OK]
    best: dict[str, tuple[str, Cell]] = {}
    for name, cell in sorted(ran, key=lambda pair: -(pair[1].validation or 0)):
        best.setdefault(tracks[name], (name, cell))
    return best


def majority(split: Split, y: np.ndarray, classes: int) -> Outcome:
    """Always the largest class of the training rows, with their class shares as probabilities."""
    counts = [np.bincount(y[split.rows(*round_.test.train)], minlength=classes) for round_ in split.rounds]
    sizes = [len(split.rows(round_.test.held)) for round_ in split.rounds]
    shares = np.repeat([each / each.sum() for each in counts], sizes, axis=0)
    strict = sum(not round_.is_loose for round_ in split.rounds)
    mean = np.mean(counts[:strict], axis=0).round().astype(int).tolist()
    return Outcome([Cell("none", counts=mean, resampled=mean)], {"none": shares[None].astype(np.float32)})


def build_table(
    outcomes: dict[str, Outcome],
    tracks: dict[str, str],
    split: Split,
    y: np.ndarray,
    goal: Goal,
    seed: int,
    passages: np.ndarray | None = None,
) -> list[Entry]:
    """`passages` are runs of the main test set's rows, as from `passages.runs`."""
    classes = int(y.max()) + 1
    best = recommend(outcomes, tracks).values()
    sets = []
    for test_set, places in split.test_sets.items():
        rows = split.test_rows[places]
        entries = [
            Entry(
                test_set,
                name,
                tracks.get(name, ""),
                cell,
                any(cell is chosen for _, chosen in best),
                rows,
                outcome.test[cell.strategy][:, places] if cell.status == OK else None,
            )
            for name, outcome in {MAJORITY: majority(split, y, classes), **outcomes}.items()
            for cell in outcome.cells
        ]
        sets.append(entries)
        if test_set == "test" and passages is not None and len(passages):
            sets.append([_by_passage(entry, passages) for entry in entries])
    for entries in sets:
        ran, rows = [entry for entry in entries if entry.probabilities is not None], entries[0].rows
        _score_all(ran, Bootstrap(y[rows], split.group[rows], classes, seed), goal)
        _compare(ran[1:], goal, chance=1 / len(np.unique(y[rows])))
    return [entry for entries in sets for entry in entries]


def _by_passage(entry: Entry, passages: np.ndarray) -> Entry:
    """A passage goes by the id of its first row."""
    voted = None if entry.probabilities is None else vote(entry.probabilities[:, passages])
    return replace(entry, test_set=PASSAGE, rows=entry.rows[passages[:, 0]], probabilities=voted)


def _score_all(entries: list[Entry], bootstrap: Bootstrap, goal: Goal) -> None:
    scored = run_all(lambda place: _score(entries[place], bootstrap, goal), range(len(entries)), "Scoring")
    for entry, (scores, draws) in zip(entries, scored, strict=True):
        entry.scores, entry.draws = scores, draws


def _score(entry: Entry, bootstrap: Bootstrap, goal: Goal) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Scores and their resamples, each the mean over seeds."""
    assert entry.probabilities is not None
    y, draws = bootstrap.y, []
    points: list[dict[str, Any]] = []
    for probabilities in entry.probabilities:
        confusions = bootstrap.confusions(probabilities.argmax(axis=1))
        draws.append({name: metrics.OVERALL[name](confusions) for name in ("macro_f1", "balanced_accuracy")})
        draws[-1]["score"] = bootstrap.objective(goal, probabilities, confusions)
        points.append(
            {name: metric(confusions[0]) for name, metric in metrics.OVERALL.items()}
            | {"recall": metrics.recall(confusions[0]), "precision": metrics.precision(confusions[0])}
            | {name: goal.auc(name, y, probabilities) for name in metrics.RANKING}
            | metrics.calibration(y, probabilities, goal.positive)
            | {"score": draws[-1]["score"][0]}
        )
    scores = {name: np.mean([each[name] for each in points], axis=0) for name in points[0]}
    mean = {name: np.mean([each[name] for each in draws], axis=0) for name in draws[0]}
    for name in ("macro_f1", "score"):
        scores[f"{name}_low"], scores[f"{name}_high"] = interval(mean[name])
    if len(points) > 1:
        scores["seed_sd"] = np.std([each["score"] for each in points], ddof=1)
    if entry.cell.validation is not None:
        scores["validation"] = goal.sign * entry.cell.validation
    return scores | {"objective": goal.metric, "rows": len(y)}, mean


def _compare(entries: list[Entry], goal: Goal, chance: float) -> None:
    """Three families of comparisons, each with intervals that hold jointly."""
    cells = {(entry.experiment, entry.cell.strategy): entry for entry in entries}
    draws = {key: entry.draws["score"] for key, entry in cells.items()}
    best = {entry.track: key for key, entry in cells.items() if entry.recommended}
    families: dict[str, dict[Key, Key | None]] = {
        "versus_none": {key: (key[0], "none") for key in cells},
        "versus_recommended": {key: best.get(entry.track) for key, entry in cells.items()},
    }
    for column, against in families.items():
        for key, found in compare(column, against, draws, goal.sign).items():
            # Recall that was bought by breaking the precision floor is no gain.
            missed = goal.misses_floor(cells[key].scores["precision"])
            cells[key].scores |= found | ({column: metrics.BELOW_FLOOR} if missed else {})
    # Whatever ignores its input has a balanced accuracy of one in the number of classes.
    margins = joint_intervals([entry.draws["balanced_accuracy"] - chance for entry in entries])
    for entry, (low, high) in zip(entries, margins, strict=True):
        entry.scores["versus_chance"] = verdict(low, high)


def added_by(column: str, entries: list[Entry], reads: dict[str, set[str]]) -> dict[str, Any] | None:
    """The best cell that reads `column` and more, against the best without it. Validation rows pick both."""
    ran = [
        entry for entry in entries if entry.test_set == "test" and entry.draws and entry.experiment in reads
    ]
    ran.sort(key=lambda entry: -(entry.cell.validation or 0))
    both = next((entry for entry in ran if reads[entry.experiment] > {column}), None)
    without = next((entry for entry in ran if column not in reads[entry.experiment]), None)
    if both is None or without is None:
        return None
    gain = both.draws["score"] - without.draws["score"]
    low, high = interval(gain)
    found = {
        "with": both.experiment,
        "without": without.experiment,
        "gain": gain[0],
        "low": low,
        "high": high,
    }
    return {name: rounded(value) for name, value in found.items()}
