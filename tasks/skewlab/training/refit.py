"""The model that `predict` uses: a cell refitted on all labelled rows. It is never scored."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd

from skewlab.base.params import Matrix
from skewlab.data.plan import COLLAPSED, Split
from skewlab.data.rows import Column
from skewlab.evaluation.cells import Cell, Outcome
from skewlab.features.base import Block, Extracted, Reader
from skewlab.models import make_model
from skewlab.strategies import make_recipe
from skewlab.strategies.base import shifted
from skewlab.training.fitting import Bench, FittedModel, Labels
from skewlab.training.matrix import model_seed
from skewlab.training.stacking import as_block, out_of_fold


@dataclass
class Pipeline:
    inputs: "list[Reader | Pipeline]"
    model: FittedModel
    shift: np.ndarray

    @property
    def columns(self) -> dict[str, Column]:
        return {name: column for each in self.inputs for name, column in each.columns.items()}

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        blocks = [each.block(rows) for each in self.inputs]
        return shifted(self.model.probabilities(blocks, np.arange(len(rows))), self.shift)

    def block(self, rows: pd.DataFrame) -> Block:
        return as_block(self.probabilities(rows))


class Results(Protocol):
    """What earlier stages made for a study."""

    def input(self, slot: str) -> Extracted | Outcome: ...


@dataclass
class Refitter:
    matrices: dict[str, Matrix]
    results: Results
    split: Split
    labels: Labels
    seed: int
    _done: dict[tuple[str, str], Pipeline] = field(default_factory=dict)

    def pipeline(self, key: str, cell: Cell) -> Pipeline:
        """Tracks and stacks can share an experiment, which is fitted once."""
        if (key, cell.strategy) not in self._done:
            self._done[key, cell.strategy] = self._fit(self.matrices[key], cell)
        return self._done[key, cell.strategy]

    def _fit(self, matrix: Matrix, cell: Cell) -> Pipeline:
        split = self.split
        inputs: list[Reader | Pipeline] = []
        blocks, usable = [], ~np.isin(split.part, [COLLAPSED, *split.extra_parts])
        if matrix.trains_on == "validation":
            usable &= np.isin(
                split.part, [fold.held for round_ in split.rounds for fold in (round_.test, *round_.checks)]
            )
        for slot in matrix.inputs:
            made = self.results.input(slot)
            if isinstance(made, Extracted):
                inputs.append(made.reader)
                blocks.append(made.block)
            else:
                inputs.append(self.pipeline(slot.partition("/")[2], made.cells[0]))
                blocks.append(out_of_fold(made, split))
                usable = usable & ~np.isnan(blocks[-1].values[:, 0])
        model = make_model(matrix.model, matrix.options | cell.options)
        bench = Bench(blocks, np.flatnonzero(usable), self.labels)
        data = bench.training_set(model_seed(self.seed, matrix.seeds[0]), model.stops_early)
        fitted = bench.fit(data, make_recipe(cell.strategy, matrix.strategy_options), model)
        return Pipeline(inputs, fitted, np.array(cell.shift))
