"""What is asked of a recommender. Ratings are a sparse matrix with a row per reader and a column per book."""

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from skewlab.base.settings import Settings

LIKED = 4  # stars from which a book is relevant
Ratings: TypeAlias = sparse.csr_matrix


@dataclass
class Content:
    """What is known of the books without any rating."""

    catalogue: pd.DataFrame  # with `title`, `author` and `genre`
    attributes: pd.DataFrame


class Ranker:
    """A fitted model. It serves readers that it has never seen, from their ratings alone."""

    def scores(self, ratings: Ratings) -> np.ndarray:
        """A score per reader and book."""
        raise NotImplementedError

    def pull(self, ratings: Ratings, books: np.ndarray) -> np.ndarray:
        """For one reader: how much each rated book speaks for each of `books`."""
        return np.zeros((ratings.nnz, len(books)))


class Recommender(Settings):
    predicts_stars: ClassVar[bool] = False  # if so, its settings are chosen by RMSE

    def fit(self, ratings: Ratings, content: Content, seed: int) -> Ranker:
        raise NotImplementedError


class Popularity(Recommender):
    def fit(self, ratings: Ratings, content: Content, seed: int) -> Ranker:
        return SameForAll(np.bincount(ratings.indices, ratings.data >= LIKED, ratings.shape[1]))


@dataclass
class SameForAll(Ranker):
    liked: np.ndarray

    def scores(self, ratings: Ratings) -> np.ndarray:
        return np.tile(self.liked.astype(np.float32), (ratings.shape[0], 1))


def with_values(ratings: Ratings, values: np.ndarray) -> Ratings:
    return sparse.csr_matrix((values.astype(np.float32), ratings.indices, ratings.indptr), ratings.shape)
