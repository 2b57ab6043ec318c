"""Exact nearest neighbours of TF-IDF rows, which are most of what SMOTE costs on text."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

COMMON = 96
BLOCK = 2**20  # distances at a time: they should stay in the processor's cache


class Neighbours(NearestNeighbors):
    """A few common terms make the product of two sparse matrices dense and slow. Those go through BLAS."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.rows_ = X
        return super().fit(X)

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        if return_distance or not sparse.issparse(X):
            return super().kneighbors(X, n_neighbors, return_distance)
        rows = self.rows_
        by_use = np.argsort(-np.bincount(rows.indices, minlength=rows.shape[1]), kind="stable")
        common, rare = by_use[:COMMON], by_use[COMMON:]
        # The nearest row b to a is the one with the largest a·b - |b|²/2.
        halves = np.asarray(rows.multiply(rows).sum(axis=1)) / 2
        dense_rows = np.ascontiguousarray(np.hstack([rows[:, common].toarray(), -halves]).T)
        dense_queries = np.hstack([X[:, common].toarray(), np.ones((X.shape[0], 1), X.dtype)])
        rare_rows, rare_queries = rows[:, rare].T.tocsr(), X[:, rare]
        nearest = np.empty((X.shape[0], n_neighbors or self.n_neighbors), np.int64)
        step = max(16, BLOCK // rows.shape[0])
        for start in range(0, X.shape[0], step):
            block = slice(start, start + step)
            closeness = dense_queries[block] @ dense_rows
            extra = (rare_queries[block] @ rare_rows).tocoo()
            closeness[extra.row, extra.col] += extra.data
            for rank in range(nearest.shape[1]):
                nearest[block, rank] = closeness.argmax(axis=1)
                closeness[np.arange(len(closeness)), nearest[block, rank]] = -np.inf
        return nearest
