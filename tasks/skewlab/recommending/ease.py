"""EASE (Steck 2019): each book is regressed on all the others, in closed form."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse
from scipy.linalg import lapack

from skewlab.base.errors import NotApplicable
from skewlab.data.editions import Title
from skewlab.recommending.base import LIKED, Content, Ranker, Ratings, Recommender, with_values

MOST_BOOKS = 30_000  # whose square, in 32 bits, is 3.6 GB
CHUNK = 1000


def _counted(ratings: Ratings, slope: float) -> Ratings:
    """A rating counts 1 at four stars, and `slope` more or less for each star."""
    return with_values(ratings, 1 + slope * (ratings.data - LIKED))


@dataclass
class Weights(Ranker):
    weights: sparse.csr_matrix  # from a book that was read to another
    slope: float

    def scores(self, ratings: Ratings) -> np.ndarray:
        return np.asarray((_counted(ratings, self.slope) @ self.weights).toarray())

    def pull(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        return np.asarray(
            self.weights[ratings.indices][:, books].toarray() * _counted(ratings, self.slope).data[:, None]
        )


class Ease(Recommender):
    regularisation: PositiveFloat = 200
    neighbours: PositiveInt = 1000  # weights kept per book, the largest, so that a saved model is small
    slope: float = Field(0.0, ge=0, le=1)

    def fit(self, ratings: Ratings, content: Content, seed: int) -> Weights:
        return Weights(self.solved(_counted(ratings, self.slope)), self.slope)

    def solved(self, rows: sparse.csr_matrix) -> sparse.csr_matrix:
        if (count := rows.shape[1]) > MOST_BOOKS:
            raise NotApplicable(f"EASE takes up to {MOST_BOOKS:,} books; `implicit_als` takes any number")
        gram, columns = np.empty((count, count), np.float32), rows.T.tocsr()
        for at in range(0, count, CHUNK):
            (columns[at : at + CHUNK] @ rows).toarray(out=gram[at : at + CHUNK])
        gram[np.diag_indices(count)] += self.regularisation
        # In place, and on one triangle: a third of the work of a general inverse.
        factor, problem = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)
        if problem:
            raise NotApplicable("its equations cannot be solved in 32 bits; raise `regularisation`")
        inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
        diagonal, kept = inverse.diagonal().copy(), []
        for at in range(0, count, CHUNK):
            block = inverse[at : at + CHUNK].copy()
            block[:, :at] = inverse[:at, at : at + CHUNK].T
            upper = np.triu(block[:, at : at + CHUNK], 1)
            block[:, at : at + CHUNK] = upper + upper.T
            block /= -diagonal
            if count > self.neighbours:
                size = abs(block)
                block[size < np.partition(size, -self.neighbours, axis=1)[:, [-self.neighbours]]] = 0
            kept.append(sparse.csr_matrix(block))
        return sparse.vstack(kept, "csr")


class EaseContent(Ease):
    """EASE that also knows the stars, who wrote what, and the order of a series."""

    regularisation: PositiveFloat = 200
    slope: float = Field(0.35, ge=0, le=1)
    author: float = Field(9.0, ge=0)  # each author counts as this many readers who read all of their books
    series: float = Field(
        0.15, ge=0
    )  # added from a volume to the one before it, and a third of it to the next

    def fit(self, ratings: Ratings, content: Content, seed: int) -> Weights:
        author, count = pd.factorize(content.catalogue["author"])[0], ratings.shape[1]
        authors = sparse.csr_matrix(
            (np.full(count, np.sqrt(self.author), np.float32), (author, np.arange(count)))
        )
        weights = self.solved(sparse.vstack([_counted(ratings, self.slope), authors], "csr"))
        earlier = previous_volumes(content.catalogue)
        return Weights(
            (weights + self.series * (earlier + earlier.T / 3)).astype(np.float32).tocsr(), self.slope
        )


def previous_volumes(catalogue: pd.DataFrame) -> sparse.csr_matrix:
    """A one from each volume of a series to the one before it."""
    volumes = {
        (author, name, first): place
        for place, (title, author) in enumerate(zip(catalogue["title"], catalogue["author"], strict=True))
        for name, first, last in Title.of(title).series[:1]
        if first == last
    }
    pairs = [
        (place, volumes[author, name, number - 1])
        for (author, name, number), place in volumes.items()
        if (author, name, number - 1) in volumes
    ]
    later, earlier = np.array(pairs, int).reshape(-1, 2).T
    return sparse.csr_matrix((np.ones(len(pairs), np.float32), (later, earlier)), (len(catalogue),) * 2)
