"""Matrix factorisation by alternating least squares, and folding a new reader into it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from threadpoolctl import threadpool_limits

from skewlab.base.processes import own_cores
from skewlab.recommending.base import Content, Ranker, Ratings, Recommender, with_values

CELLS = 2**20  # of gathered factors at a time, which then stay in the processor's cache


def least_squares(
    ratings: Ratings, factors: np.ndarray, ridge: np.ndarray, shared: np.ndarray | None = None
) -> np.ndarray:
    """Per row, the vector v that solves (F'F + shared + ridge I) v = F'r, over the row's own columns of F.

    Rows of about one length are padded and solved together, so the work is a few large matrix products.
    """
    rank, sizes = factors.shape[1], np.diff(ratings.indptr)
    padded = np.vstack([factors, np.zeros(rank)]).astype(np.float32)
    order, solved = np.argsort(sizes, kind="stable"), np.zeros((len(sizes), rank), np.float32)
    order = order[sizes[order] > 0]
    cost = np.cumsum((sizes[order] + rank) * rank) // CELLS
    bucket = np.log(sizes[order] + 8) // np.log(1.25)
    edges = [0, *np.flatnonzero(np.diff(cost) + np.diff(bucket)) + 1, len(order)]

    def solve(edge: tuple[int, int]) -> None:
        rows = order[edge[0] : edge[1]]
        steps = np.arange(sizes[rows].max())
        places = np.minimum(ratings.indptr[rows, None] + steps, ratings.nnz - 1)
        own = padded.take(np.where(steps < sizes[rows, None], ratings.indices[places], len(factors)), axis=0)
        gram = own.transpose(0, 2, 1) @ own
        gram[:, np.arange(rank), np.arange(rank)] += ridge[rows, None]
        target = (ratings.data[places][:, None] @ own).transpose(0, 2, 1)
        solved[rows] = np.linalg.solve(gram if shared is None else gram + shared, target)[..., 0]

    if len(edges) > 3:
        with threadpool_limits(1), ThreadPoolExecutor(own_cores()) as pool:
            list(pool.map(solve, pairwise(edges)))
    elif len(order):
        list(map(solve, pairwise(edges)))
    return solved


@dataclass
class Factors(Ranker):
    settings: "Als"
    books: np.ndarray
    readers: np.ndarray | None  # of the training rows; not saved with the model

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"readers": None}

    def scores(self, ratings: Ratings) -> np.ndarray:
        return np.asarray(self.settings.folded_in(ratings, self.books) @ self.books.T)

    def pull(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        directions = self.books / np.maximum(np.linalg.norm(self.books, axis=1, keepdims=True), 1e-9)
        return np.asarray(directions[ratings.indices] @ directions[books].T * ratings.data[:, None])


class Als(Recommender):
    rank: int = Field(10, ge=1, le=1024)
    regularisation: PositiveFloat
    iterations: PositiveInt = 10

    def folded_in(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        """New readers' vectors, with the books' held fixed."""
        raise NotImplementedError


class ExplicitAls(Als):
    """Predicts stars, with Spark's objective: the penalty grows with a row's number of ratings."""

    predicts_stars: ClassVar[bool] = True
    regularisation: PositiveFloat = 0.1
    backend: Literal["numpy", "spark"] = "numpy"
    master: str = "local[2]"  # Spark's
    fold_in: Literal["exact", "descent"] = "exact"
    steps: PositiveInt = 100  # of gradient descent

    def fit(self, ratings: Ratings, content: Content | None, seed: int) -> Factors:
        if self.backend == "spark":
            from skewlab.recommending.spark import spark_factors

            found = spark_factors(ratings, self.rank, self.regularisation, self.iterations, self.master, seed)
            return Factors(self, *found)
        by_book = ratings.T.tocsr()
        books = np.random.default_rng(seed).normal(size=(ratings.shape[1], self.rank)) / np.sqrt(self.rank)
        books[:, 0] = 1  # a start from which the first step finds each reader's mean
        for _ in range(self.iterations):
            books = self._exact(by_book, self._exact(ratings, books))
        return Factors(self, books, self._exact(ratings, books))

    def _exact(self, ratings: Ratings, factors: np.ndarray) -> np.ndarray:
        return least_squares(ratings, factors, self.regularisation * np.diff(ratings.indptr))

    def folded_in(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        if self.fold_in == "exact":
            return self._exact(ratings, books)
        sizes, own = np.diff(ratings.indptr), books[ratings.indices]
        row, counts = np.repeat(np.arange(len(sizes)), sizes), np.maximum(sizes, 1)[:, None]
        # The mean squared length of a reader's books bounds the curvature, so this rate cannot overshoot.
        rate = 1 / (
            np.bincount(row, (own**2).sum(axis=1), len(sizes))[:, None] / counts + self.regularisation
        )
        readers = np.zeros((len(sizes), books.shape[1]), np.float32)
        for _ in range(self.steps):
            errors = with_values(ratings, np.einsum("ij,ij->i", own, readers[row]) - ratings.data)
            readers -= rate * (errors @ books / counts + self.regularisation * readers)
        return readers


class ImplicitAls(Als):
    """Predicts whether a book is read at all (Hu, Koren and Volinsky 2008), on the `implicit` library."""

    rank: int = Field(64, ge=1, le=1024)
    regularisation: PositiveFloat = 30
    confidence: float = Field(4, gt=1)  # in a rated book, against 1 in any other

    def fit(self, ratings: Ratings, content: Content | None, seed: int) -> Factors:
        from implicit.cpu.als import AlternatingLeastSquares

        with threadpool_limits(1):
            model = AlternatingLeastSquares(
                self.rank, self.regularisation, iterations=self.iterations, num_threads=1, random_state=seed
            )
            model.fit(with_values(ratings, np.full(ratings.nnz, self.confidence)), show_progress=False)
        return Factors(self, model.item_factors, model.user_factors)

    def folded_in(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        more = self.confidence - 1
        wanted = with_values(ratings, np.full(ratings.nnz, self.confidence / more))
        ridge = np.full(ratings.shape[0], self.regularisation / more)
        return least_squares(wanted, books, ridge, books.T @ books / more)
