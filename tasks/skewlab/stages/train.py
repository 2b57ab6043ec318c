"""`train@NAME` and `stack@NAME`: every strategy of one experiment."""

from dataclasses import asdict
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Params
from skewlab.base.status import Trouble
from skewlab.evaluation.cells import Cell, Outcome
from skewlab.features.base import Extracted
from skewlab.stages.results import Results
from skewlab.training.matrix import Components, Trainer
from skewlab.training.stacking import plan_trials


def run(root: Path, params: Params, name: str) -> None:
    matrix = params.matrices[name]
    results = Results(root, params, matrix.study)
    # A mistake in the parameters stops the stage. What goes wrong after that is a result.
    components, goal = Components(matrix), results.goal
    try:
        inputs = [
            each.block if isinstance(each, Extracted) else each for each in map(results.input, matrix.inputs)
        ]
        trials = plan_trials(inputs, results.split, results.labels, matrix.trains_on)
    except SkewlabError as error:
        outcome = Outcome([Cell(strategy, **asdict(Trouble.of(error))) for strategy in components.recipes])
    else:
        outcome = Trainer(matrix, trials, results.labels, goal, results.study.seed).run(f"Training {name}")
    results.save_result(
        f"experiments/{name}", [*map(asdict, outcome.cells)], (outcome.test, outcome.held_out)
    )
