"""Models that learn from validation rows, such as those that read other experiments' predictions.

In each round, a stack learns from that round's validation rows, for which its inputs were predicted
by models that had not seen them. Its own choices are cross-validated within those rows.
"""

from collections.abc import Sequence

import numpy as np

from skewlab.base.errors import NotApplicable
from skewlab.base.status import Trouble
from skewlab.data.plan import Fold, Split, leave_one_out, stratified_parts
from skewlab.evaluation.cells import Outcome
from skewlab.features.base import Block
from skewlab.training.fitting import Labels
from skewlab.training.matrix import Inputs, Trial, trials_of

PARTS = 4
UNUSED = -1
NO_INPUT = "an input did not run: "


def as_block(probabilities: np.ndarray) -> Block:
    """Centred log-probabilities, in which a linear model can take a weighted product of its inputs."""
    logs = np.log(np.maximum(probabilities, 1e-4), dtype=np.float64)
    return Block(logs - logs.mean(axis=1, keepdims=True))


def plan_trials(
    inputs: Sequence[Block | Outcome], split: Split, labels: Labels, trains_on: str = "train"
) -> list[Trial]:
    is_stack = any(isinstance(each, Outcome) for each in inputs)
    if trains_on == "train" and not is_stack:
        return trials_of([each for each in inputs if isinstance(each, Block)], split)
    if is_stack and trains_on == "both":
        raise NotApplicable("a stack can train only on validation rows, for which its inputs were held out")
    by_round = [
        [each] * len(split.rounds) if isinstance(each, Block) else _blocks(each, split) for each in inputs
    ]
    trials: list[Trial] = []
    folds, always = tuple(range(PARTS)), (PARTS,) * (trains_on == "both")
    for number, (round_, blocks) in enumerate(
        zip(split.rounds, zip(*by_round, strict=True), strict=True), PARTS + 1
    ):
        rows = split.validation_rows(round_)
        if np.bincount(labels.y[rows], minlength=len(labels.classes)).min() < 2:
            raise NotApplicable(
                "a class has under two validation rows to learn from; try `split.validation: all`"
            )
        if round_.test_set != "test" and not round_.is_loose and not is_stack:
            shared = trials[0].inputs  # and with it the fits
        else:
            shared = Inputs(blocks, np.full(len(labels.y), UNUSED))
            shared.part[split.rows(*round_.test.train)] = PARTS
            shared.part[rows] = stratified_parts(labels.group[rows], labels.y[rows], PARTS, salt=2)
        shared.part[split.rows(round_.test.held)] = number
        train = folds + always
        trials.append(Trial(shared, Fold(train, number), leave_one_out(train, folds), round_.is_loose))
    return trials


def _predictions(outcome: Outcome, split: Split) -> list[np.ndarray]:
    """Per round, probabilities for its validation and test rows, and NaN for the others."""
    first = outcome.cells[0]
    if outcome.held_out is None:
        raise Trouble(first.status, NO_INPUT + first.reason.removeprefix(NO_INPUT)).error()
    held_out, test, rounds = outcome.held_out, outcome.test[first.strategy][0], []
    for round_ in split.rounds:
        validation_rows, test_rows = split.validation_rows(round_), split.rows(round_.test.held)
        probabilities = np.full((len(split.part), test.shape[1]), np.nan, np.float32)
        probabilities[validation_rows], held_out = np.split(held_out, [len(validation_rows)])
        probabilities[test_rows], test = np.split(test, [len(test_rows)])
        rounds.append(probabilities)
    return rounds


def _blocks(outcome: Outcome, split: Split) -> list[Block]:
    return [as_block(probabilities) for probabilities in _predictions(outcome, split)]


def out_of_fold(outcome: Outcome, split: Split) -> Block:
    """For the refit: one prediction for each row that some model did not see, and NaN for the others."""
    merged = np.full((len(split.part), len(outcome.cells[0].counts)), np.nan, np.float32)
    strict = [
        pair for pair in zip(split.rounds, _predictions(outcome, split), strict=True) if not pair[0].is_loose
    ]
    for _, probabilities in strict:
        merged = np.where(np.isnan(probabilities), merged, probabilities)
    for round_, probabilities in strict:  # a test fit has learnt from more rows than a validation fit
        merged[split.rows(round_.test.held)] = probabilities[split.rows(round_.test.held)]
    return as_block(merged)
