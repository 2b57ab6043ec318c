"""What training leaves behind for each cell."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skewlab.base.status import OK


@dataclass
class Cell:
    strategy: str
    status: str = OK
    reason: str = ""
    validation: float | None = None  # the objective on validation rows; higher is better
    options: dict[str, Any] = field(
        default_factory=dict
    )  # the best grid point over all rounds, for the refit
    shift: list[float] = field(default_factory=list)  # likewise, the decision's shift per class
    counts: list[int] = field(default_factory=list)  # training rows per class, as the mean over rounds
    resampled: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Outcome:
    """An experiment's cells and predictions."""

    cells: list[Cell]
    # Per strategy that ran: probabilities as (seed, row of `Split.test_rows`, class).
    test: dict[str, np.ndarray] = field(default_factory=dict)
    # For stacks: the first strategy's probabilities for each round's validation rows, round after round.
    held_out: np.ndarray | None = None
