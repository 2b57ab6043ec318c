"""All cells of one experiment: fit on validation folds, choose, then fit what was chosen and score it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import ParameterGrid

from skewlab.base.params import Matrix
from skewlab.base.processes import run_all
from skewlab.base.status import Trouble
from skewlab.data.plan import Fold, Split
from skewlab.evaluation.cells import Cell, Outcome
from skewlab.evaluation.metrics import Goal
from skewlab.features.base import Block
from skewlab.models import make_model
from skewlab.strategies import make_recipe, make_step
from skewlab.strategies.base import Log, shifted
from skewlab.training.choosing import Choice, Validation, choose
from skewlab.training.fitting import Bench, Labels


@dataclass(frozen=True, eq=False)
class Inputs:
    """A model's inputs, and the part that each row is in. A stack has its own for each round."""

    blocks: Sequence[Block]
    part: np.ndarray

    def rows(self, *parts: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.part, parts))


@dataclass(frozen=True)
class Trial:
    """A round, as one experiment runs it."""

    inputs: Inputs
    test: Fold
    checks: tuple[Fold, ...]
    is_loose: bool = False  # if so, its validation rows have no say in what is recommended


def trials_of(blocks: Sequence[Block], split: Split) -> list[Trial]:
    inputs = {each.is_loose: Inputs(blocks, split.partition(each.test.held)) for each in split.rounds}
    return [Trial(inputs[each.is_loose], each.test, each.checks, each.is_loose) for each in split.rounds]


class Fit(NamedTuple):
    inputs: Inputs
    train: tuple[int, ...]
    seed: int
    steps: tuple[str, ...]
    point: int  # in the grid


@dataclass
class Fitted:
    probabilities: dict[int, np.ndarray]  # per held-out part
    log: Log


class Components:
    """An experiment's recipes and models. Making them checks every name and option."""

    def __init__(self, matrix: Matrix) -> None:
        for name, options in matrix.strategy_options.items():
            make_step(name, options)
        self.recipes = {name: make_recipe(name, matrix.strategy_options) for name in matrix.strategies}
        self.grid = list(ParameterGrid(matrix.grid))
        self.models = [make_model(matrix.model, matrix.options | point) for point in self.grid]


class Trainer(Components):
    def __init__(self, matrix: Matrix, trials: list[Trial], labels: Labels, goal: Goal, seed: int) -> None:
        super().__init__(matrix)
        self.trials, self.labels, self.goal = trials, labels, goal
        self.strict = sum(not trial.is_loose for trial in trials)  # the loose ones come last
        self.seeds = [model_seed(seed, each) for each in matrix.seeds]
        self.by_steps = {recipe.key: recipe for recipe in self.recipes.values()}
        self.done: dict[Fit, Fitted | Trouble] = {}
        self.held: dict[tuple[Inputs, tuple[int, ...]], set[int]] = defaultdict(set)
        for trial in trials:
            for fold in (trial.test, *trial.checks):
                self.held[trial.inputs, fold.train].add(fold.held)
        self._bench = lru_cache(1)(lambda inputs, train: Bench(inputs.blocks, inputs.rows(*train), labels))

    def run(self, what: str) -> Outcome:
        # Without a grid nothing waits for a choice, and all fits can share one queue.
        first = [
            Fit(trial.inputs, fold.train, seed, steps, point)
            for trial in self.trials
            for fold in ((trial.test, *trial.checks) if len(self.grid) == 1 else trial.checks)
            for seed, steps, point in product(self.seeds, self.by_steps, range(len(self.grid)))
        ]
        self._fit_all(first, what)
        chosen = dict(zip(self.recipes, run_all(self._choose, list(self.recipes), what), strict=True))
        self._fit_all([fit for name, choices in chosen.items() for fit in self._finals(name, choices)], what)
        outcome = Outcome([])
        for name, choices in chosen.items():
            self._record(outcome, name, choices)
        return outcome

    def _fit_all(self, fits: Iterable[Fit], what: str) -> None:
        """Fits that start with the same step on the same rows are one job, and resample once."""
        jobs: dict[tuple[object, ...], dict[Fit, None]] = defaultdict(dict)
        for fit in fits:
            if fit not in self.done:
                jobs[fit.inputs, fit.train, fit.seed, fit.steps[:1]][fit] = None
        # The longest first, so that the cores finish together.
        queue = sorted(map(list, jobs.values()), key=lambda job: -len(job[0].train))
        results = run_all(lambda number: self._fit_job(queue[number]), range(len(queue)), what)
        for job, fitted in zip(queue, results, strict=True):
            self.done.update(zip(job, fitted, strict=True))

    def _fit_job(self, job: list[Fit]) -> list[Fitted | Trouble]:
        inputs, train, seed = job[0][:3]
        bench, data = self._bench(inputs, train), None
        held = {part: inputs.rows(part) for part in self.held[inputs, train]}
        results: list[Fitted | Trouble] = []
        for fit in job:
            try:
                data = data or bench.training_set(seed, self.models[0].stops_early)
                model = bench.fit(data, self.by_steps[fit.steps], self.models[fit.point])
                scores = {
                    part: model.score(bench.encoded(rows), self.labels.ids[rows])
                    if len(rows)
                    else np.empty((0, len(self.labels.classes)), np.float32)
                    for part, rows in held.items()
                }
                results.append(Fitted(scores, model.log))
            except Exception as error:  # one cell's crash must not cost the others their results
                results.append(Trouble.of(error))
        return results

    def _counts(self, trial: Trial) -> np.ndarray:
        return np.bincount(
            self.labels.y[trial.inputs.rows(*trial.test.train)], minlength=len(self.labels.classes)
        )

    def _validation(self, trial: Trial, name: str, seed: int) -> Validation | Trouble:
        candidates = []
        for point in range(len(self.grid)):
            parts = []
            for fold in trial.checks:
                result = self.done[Fit(trial.inputs, fold.train, seed, self.recipes[name].key, point)]
                if isinstance(result, Trouble):
                    return result
                parts.append(result.probabilities[fold.held])
            candidates.append(np.concatenate(parts))
        rows = np.concatenate([trial.inputs.rows(fold.held) for fold in trial.checks])
        return Validation(rows, self.labels.y[rows], self.labels.group[rows], self._counts(trial), candidates)

    def _choose(self, name: str) -> list[Choice] | Trouble:
        """A choice per seed and round, and last, one on all rounds' validation rows for the refit."""
        validations = []
        for seed, trial in product(self.seeds, self.trials):
            if isinstance(validation := self._validation(trial, name, seed), Trouble):
                return validation
            validations.append(validation)
        decision = self.recipes[name].decision
        try:
            choices = [choose(validation, decision, self.goal) for validation in validations]
            return [*choices, choose(Validation.pooled(validations[: self.strict]), decision, self.goal)]
        except Exception as error:
            return Trouble.of(error)

    def _finals(self, name: str, choices: list[Choice] | Trouble) -> list[Fit]:
        if isinstance(choices, Trouble):
            return []
        return [
            Fit(trial.inputs, trial.test.train, seed, self.recipes[name].key, choice.point)
            for (seed, trial), choice in zip(product(self.seeds, self.trials), choices, strict=False)
        ]

    def _record(self, outcome: Outcome, name: str, choices: list[Choice] | Trouble) -> None:
        results = [self.done[fit] for fit in self._finals(name, choices)]
        finals = [result for result in results if isinstance(result, Fitted)]
        if isinstance(choices, Trouble) or len(finals) < len(results):
            trouble = next(each for each in (choices, *results) if isinstance(each, Trouble))
            outcome.cells.append(Cell(name, trouble.status, trouble.reason))
            return
        *choices, overall = choices
        trials = self.trials * len(self.seeds)
        test = [
            shifted(final.probabilities[trial.test.held], choice.shift)
            for trial, final, choice in zip(trials, finals, choices, strict=True)
        ]
        outcome.test[name] = np.concatenate(test).reshape(len(self.seeds), -1, len(self.labels.classes))
        first_seed = choices[: len(self.trials)]
        if name == next(iter(self.recipes)):
            outcome.held_out = np.concatenate(
                [each.probabilities[np.argsort(each.rows)] for each in first_seed]
            )
        merits = []
        for start in range(0, len(choices), len(self.trials)):
            rounds = choices[start : start + self.strict]
            y = self.labels.y[np.concatenate([choice.rows for choice in rounds])]
            merits.append(self.goal.merit(y, np.concatenate([choice.probabilities for choice in rounds])))
        before = [self._counts(trial) for trial in trials]
        after = [
            each if final.log.counts is None else final.log.counts
            for each, final in zip(before, finals, strict=True)
        ]
        outcome.cells.append(
            Cell(
                name,
                validation=float(np.mean(merits)),
                options=self.grid[overall.point],
                shift=overall.shift.tolist(),
                counts=np.mean(before[: self.strict], axis=0).round().astype(int).tolist(),
                resampled=np.mean(after[: self.strict], axis=0).round().astype(int).tolist(),
                notes=sorted({note for final in finals for note in final.log.notes}),
            )
        )


def model_seed(study_seed: int, repeat: int) -> int:
    return int(np.random.SeedSequence([study_seed, repeat]).generate_state(1)[0] >> 2)
