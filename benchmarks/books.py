"""Explicit ALS against Spark's on 6 million synthetic ratings, and a fold-in against a refit.

The ratings are copies of goodbooks' real ones, in which a tenth of the stars are moved by one.

SKEWLAB_MIRROR=DIR python benchmarks/books.py
"""

import resource
import time

import numpy as np
import pandas as pd
from scipy import sparse

from skewlab.data.downloads import mirrored
from skewlab.recommending import make_recommender

RATINGS = 6_000_000
OPTIONS = {"rank": 20, "regularisation": 0.1, "iterations": 10}


def main() -> None:
    real, generator = pd.read_csv(mirrored("goodbooks/ratings.csv")), np.random.default_rng(0)
    copies, reader = -(-RATINGS // len(real)), pd.factorize(real["user_id"])[0]
    rows = (reader + (reader.max() + 1) * np.arange(copies)[:, None]).ravel()
    books, stars = (np.tile(real[name], copies) for name in ("book_id", "rating"))
    stars = np.clip(stars + generator.choice([-1, 0, 1], len(stars), p=[0.05, 0.9, 0.05]), 1, 5).astype(
        np.float32
    )
    held = np.tile(
        generator.random(len(real)) < 0.03, copies
    )  # in every copy, or the others would give it away
    ratings = sparse.csr_matrix(
        (stars[~held], (rows[~held], books[~held])), (rows.max() + 1, books.max() + 1)
    )
    print(f"{ratings.nnz:,} synthetic ratings by {ratings.shape[0]:,} readers")
    seconds = {}
    for backend in ("numpy", "spark"):
        started = time.perf_counter()
        fitted = make_recommender("explicit_als", OPTIONS | {"backend": backend}).fit(ratings, None, 0)
        seconds[backend] = time.perf_counter() - started
        said = np.einsum("ij,ij->i", fitted.readers[rows[held]], fitted.books[books[held]])
        print(
            f"{backend}: {seconds[backend]:.1f} s, RMSE {np.sqrt(np.mean((np.clip(said, 1, 5) - stars[held]) ** 2)):.4f}"
        )
        if backend == "numpy":
            print(f"memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
            started = time.perf_counter()
            for row in range(200):
                fitted.scores(ratings[row])
            fold_in = (time.perf_counter() - started) / 200
            print(
                f"a fold-in with its scores: {1000 * fold_in:.2f} ms, {seconds[backend] / fold_in:,.0f}x a refit"
            )
    print(f"{seconds['spark'] / seconds['numpy']:.1f}x")


if __name__ == "__main__":
    main()
