"""Strategies that fit several models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from skewlab.base.errors import NotApplicable, unknown
from skewlab.strategies.base import Fit, Log, Predictor, Strategy, TrainingSet
from skewlab.strategies.sampling import Undersample


@dataclass
class Averaged:
    members: list[Predictor]

    def probabilities(self, X: Any) -> np.ndarray:
        return np.mean([member.probabilities(X) for member in self.members], axis=0)


class BalancedBagging(Strategy):
    """The mean of models that each see a bootstrap of every class, undersampled to the smallest.

    imbalanced-learn's `BalancedBaggingClassifier` draws across classes, and can lose a rare one.
    """

    bags: int = Field(10, ge=2)

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        random = np.random.default_rng(data.seed)
        by_class = [np.flatnonzero(data.y == label) for label in np.unique(data.y)]
        members = []
        for seed in random.integers(2**31, size=self.bags).tolist():
            bag = np.concatenate([random.choice(rows, len(rows)) for rows in by_class])
            members.append(Undersample(ratio=1).fit(data.take(bag).changed(seed=seed), rest, log))
        return Averaged(members)


@dataclass
class Hierarchy:
    first: int
    gate: Predictor
    others: Predictor

    def probabilities(self, X: Any) -> np.ndarray:
        gate, others = self.gate.probabilities(X), self.others.probabilities(X)
        # The second stage's winner takes all of the gate's "not", so that the gate alone decides its question.
        scores = np.insert(
            gate[:, :1] * others / others.max(axis=1, keepdims=True), self.first, gate[:, 1], axis=1
        )
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))


class TwoStage(Strategy):
    """One model asks "the largest class or not", and a second tells the others apart."""

    first: str | None = None

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        if len(data.classes) < 3:
            raise NotApplicable("two stages need three classes or more")
        if self.first is not None and self.first not in data.classes:
            raise NotApplicable(str(unknown("first class", self.first, data.classes)))
        first = int(data.counts.argmax()) if self.first is None else data.classes.index(self.first)
        name, others = data.classes[first], [*data.classes[:first], *data.classes[first + 1 :]]

        def gate(rows: TrainingSet) -> TrainingSet:
            watch = rows.watch and gate(rows.watch)
            return rows.changed(y=(rows.y == first).astype(int), classes=[f"not {name}", name], watch=watch)

        def remainder(rows: TrainingSet) -> TrainingSet:
            kept = rows.take(np.flatnonzero(rows.y != first))
            return kept.changed(
                y=kept.y - (kept.y > first), classes=others, watch=rows.watch and remainder(rows.watch)
            )

        # Later steps log the classes of their own stage, so the counts are put together here.
        stages, counts = [], []
        for stage in (gate(data), remainder(data)):
            log.counts = stage.counts
            stages.append(rest(stage))
            counts.append(log.counts)
        log.counts = np.insert(counts[1], first, counts[0][1])
        log.notes.append(f"first stage: {name} or not")
        return Hierarchy(first, *stages)
