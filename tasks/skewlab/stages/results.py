"""Reading what the `features` and `train` stages made."""

from functools import cached_property

import numpy as np

from skewlab.base.files import read_json
from skewlab.base.status import OK, Trouble
from skewlab.data.rows import class_codes, soft_labels
from skewlab.evaluation.cells import Cell, Outcome
from skewlab.evaluation.metrics import Goal
from skewlab.features.base import Extracted
from skewlab.stages.store import Store
from skewlab.training.fitting import Labels


class Results(Store):
    @cached_property
    def labels(self) -> Labels:
        rows, classes = (
            self.rows(["id", "label", *["scores"] * bool(self.study.data.scores)]),
            self.profile.classes,
        )
        soft = soft_labels(rows, classes) if "scores" in rows else None
        return Labels(
            rows["id"].to_numpy(),
            class_codes(rows, self.profile),
            self.split.group,
            classes,
            soft,
            self.cache,
        )

    @cached_property
    def goal(self) -> Goal:
        return Goal.of(self.study.objective, self.labels.classes, np.bincount(self.labels.y))

    def outcome(self, key: str) -> Outcome:
        cells = [Cell(**cell) for cell in read_json(self.work / "experiments" / key / "status.json")]
        test, held_out = self.result(f"experiments/{key}")
        return Outcome(cells, test, held_out)

    def input(self, slot: str) -> Extracted | Outcome:
        kind, key = slot.split("/")
        if kind == "experiments":
            return self.outcome(key)
        (status,) = read_json(self.work / slot / "status.json")
        if status["status"] != OK:
            raise Trouble(**status).error()
        extracted: Extracted = self.result(slot)
        return extracted
