"""All cells of one recommender: a grid on validation readers, then the chosen settings on test readers."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import ParameterGrid

from skewlab.base.errors import LeakError, NotApplicable, SkewlabError, unknown
from skewlab.base.params import Matrix
from skewlab.base.processes import run_all
from skewlab.base.status import Trouble
from skewlab.data.plan import Fold
from skewlab.evaluation.cells import Cell
from skewlab.recommending import make_recommender
from skewlab.recommending.base import Content, Ranker, Ratings
from skewlab.recommending.boost import Boost, Groups
from skewlab.recommending.factors import Factors
from skewlab.recommending.readers import Readers
from skewlab.recommending.scoring import rank_correlation, score_readers, summary

STRATEGIES = ("none", "boost")
CURVE = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
COMPARED = 300  # readers for whom a fold-in is compared with a refit


@dataclass
class Ranked:
    """What training leaves behind."""

    cells: list[Cell]
    grid: list[dict[str, Any]] = field(default_factory=list)  # each point's scores on validation readers
    strengths: dict[str, float] = field(default_factory=dict)  # per strategy
    test: pd.DataFrame | None = None  # as from `score_readers`


class Rankers:
    """An experiment's models and boost. Making them checks every name and option."""

    def __init__(self, matrix: Matrix) -> None:
        for name in (*matrix.strategies, *matrix.strategy_options):
            if name not in STRATEGIES:
                raise unknown("strategy for a ranking", name, STRATEGIES)
        if len(matrix.seeds) > 1:
            raise SkewlabError("A ranking study takes no repeated `seeds`. Remove them.")
        self.boost = Boost.parse(matrix.strategy_options.get("boost", {}), "options of boost")
        self.strengths = {name: self.boost.strength * (name == "boost") for name in matrix.strategies}
        self.grid = list(ParameterGrid(matrix.grid))
        self.models = [make_recommender(matrix.model, matrix.options | point) for point in self.grid]


class RankingTrainer(Rankers):
    def __init__(self, matrix: Matrix, readers: Readers, content: Content) -> None:
        super().__init__(matrix)
        self.readers, self.content = readers, content
        self.groups: list[Groups] = []
        self.no_boost: Trouble | None = None
        try:
            self.groups = self.boost.groups(content.attributes)
        except NotApplicable as error:
            self.no_boost = Trouble.of(error)

    def run(self, what: str) -> Ranked:
        try:
            return self._run(what)
        except Exception as error:  # the report says why, and the other experiments go on
            return Ranked([Cell(name, **asdict(Trouble.of(error))) for name in self.strengths])

    def _run(self, what: str) -> Ranked:
        rounds, points = self.readers.split.rounds, range(len(self.grid))
        checks = [fold for round_ in rounds for fold in round_.checks]
        fits = [(train, point) for train in dict.fromkeys(fold.train for fold in checks) for point in points]
        done = run_all(
            lambda fit: self._validate([fold for fold in checks if fold.train == fit[0]], fit[1]), fits, what
        )
        scored = {
            (fold, fit[1]): each
            for fit, found in zip(fits, done, strict=True)
            for fold, each in found.items()
        }

        def pooled(folds: list[Fold] | tuple[Fold, ...], point: int, strength: float = 0) -> dict[str, float]:
            rows = pd.concat([scored[fold, point] for fold in folds])
            rows = rows[rows["strength"] == strength]
            return summary(rows, self.readers.books) | {"fold_in_correlation": rows["correlation"].mean()}

        def best(folds: list[Fold] | tuple[Fold, ...]) -> int:
            name, sign = ("rmse", -1) if self.models[0].predicts_stars else ("ndcg_10", 1)
            return max(points, key=lambda point: sign * pooled(folds, point)[name])

        finals = [(round_.test, best(round_.checks)) for round_ in rounds]
        strengths = sorted({*CURVE, self.boost.strength}) if self.groups else [0.0]
        test = run_all(lambda final: self._scored(self._fitted(*final)[0], final[0], strengths), finals, what)
        overall = best(checks)
        cells = [
            Cell(name, **asdict(self.no_boost))
            if name == "boost" and self.no_boost
            else Cell(
                name, validation=pooled(checks, overall, strength)["ndcg_10"], options=self.grid[overall]
            )
            for name, strength in self.strengths.items()
        ]
        grid = [{"options": self.grid[point]} | pooled(checks, point) for point in points]
        return Ranked(cells, grid, self.strengths, pd.concat(test, ignore_index=True))

    def _fitted(self, fold: Fold, point: int) -> tuple[tuple[Ranker, np.ndarray], Ratings]:
        ids, ratings = self.readers.matrix(self.readers.split.rows(*fold.train))
        return (self.models[point].fit(ratings, self.content, self.readers.seed), ids), ratings

    def _scored(self, fitted: tuple[Ranker, np.ndarray], fold: Fold, strengths: list[float]) -> pd.DataFrame:
        held = self.readers.held_out(fold.held)
        if seen := np.isin(held.ids, fitted[1]).sum():
            raise LeakError(f"{seen} of the readers to score were fitted on")
        return score_readers(fitted[0], held, self.groups, strengths, self.models[0].predicts_stars)

    def _validate(self, folds: list[Fold], point: int) -> dict[Fold, pd.DataFrame]:
        """Folds that share their training readers."""
        fitted, ratings = self._fitted(folds[0], point)
        strengths, correlation = sorted({0.0, *self.strengths.values()}), np.nan
        if isinstance(fitted[0], Factors) and folds[0] == self.readers.split.rounds[0].checks[0]:
            visible = self.readers.held_out(folds[0].held).visible
            refit = self.models[point].fit(
                sparse.vstack([visible, ratings], "csr"), self.content, self.readers.seed
            )
            assert isinstance(refit, Factors) and refit.readers is not None
            count = min(COMPARED, visible.shape[0])
            correlation = rank_correlation(
                fitted[0].scores(visible[:count]), refit.readers[:count] @ refit.books.T
            )
        return {fold: self._scored(fitted, fold, strengths).assign(correlation=correlation) for fold in folds}
