"""How good each held-out reader's top ten is."""

import zlib

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from skewlab.recommending.base import LIKED, Ranker, Ratings
from skewlab.recommending.boost import DEPTH, TOP, Groups, book_boosts, reordered
from skewlab.recommending.readers import HeldOut

DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)
CELLS = 4_000_000


def best_unread(scores: np.ndarray, read: Ratings, depth: int) -> np.ndarray:
    """Per reader, books from the best down. The read ones come last."""
    scores[read.nonzero()] = -np.inf
    depth = min(depth, scores.shape[1])
    best = np.sort(np.argpartition(-scores, depth - 1, axis=1)[:, :depth], axis=1)
    return np.take_along_axis(
        best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable"), 1
    )


def score_readers(
    ranker: Ranker, readers: HeldOut, groups: list[Groups], strengths: list[float], predicts_stars: bool
) -> pd.DataFrame:
    """A row per reader and strength. A reader who liked none of the hidden books has no nDCG."""
    size, frames = max(CELLS // readers.visible.shape[1], 1), []
    for start in range(0, len(readers.ids), size):
        visible, hidden = readers.visible[start : start + size], readers.hidden[start : start + size]
        scores, stars = ranker.scores(visible), hidden.toarray()
        errors = np.where(stars > 0, np.clip(scores, 1, 5) - stars, 0) if predicts_stars else stars * np.nan
        liked = (stars >= LIKED).sum(axis=1)
        ideal = np.r_[np.nan, DISCOUNTS.cumsum()][np.minimum(liked, TOP)]
        shared = {"id": readers.ids[start : start + size], "squared_error": (errors**2).sum(axis=1)}
        shared |= {"hidden": np.diff(hidden.indptr), "liked": liked}
        shared |= {"label": [f"{zlib.crc32(each.tobytes()):x}" for each in stars]}
        ranked = best_unread(scores, visible, DEPTH)
        boosts = book_boosts(groups, visible, ranked)
        scores = np.take_along_axis(scores, ranked, axis=1)
        for strength in strengths:
            places = reordered(scores, boosts, strength)[:, :TOP]
            top = np.take_along_axis(ranked, places, axis=1)
            hits = np.take_along_axis(stars, top, axis=1) >= LIKED
            found = {"strength": strength, "top": list(top), "hits": list(hits)}
            found |= {"ndcg_10": hits @ DISCOUNTS[: top.shape[1]] / ideal}
            found |= {"recall_10": hits.sum(axis=1) / np.where(liked, liked, np.nan)}
            frames.append(pd.DataFrame(shared | found | _exposure(groups, visible, top)))
    return pd.concat(frames, ignore_index=True)


def _exposure(groups: list[Groups], visible: Ratings, top: np.ndarray) -> dict[str, object]:
    """Shares of the top ten, as the mean over the attributes."""
    if not groups:
        return {"under_read_share": np.nan, "unknown_share": 1.0}
    return {
        "under_read_share": np.mean(
            [each.of_books(each.under_read(visible), top) for each in groups], axis=(0, 2)
        ),
        "unknown_share": np.mean([each.parts[each.codes[top], -1] for each in groups], axis=(0, 2)),
    }


def summary(scored: pd.DataFrame, books: int) -> dict[str, float]:
    means = scored[["ndcg_10", "recall_10", "under_read_share", "unknown_share"]].mean().to_dict()
    rmse = np.sqrt(scored["squared_error"].sum(skipna=False) / scored["hidden"].sum())
    return {"rmse": float(rmse), **means, "coverage": len(np.unique(np.stack(scored["top"]))) / books}


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's, per reader over all books, and then the mean."""
    a, b = (rankdata(each, axis=1) - (each.shape[1] + 1) / 2 for each in (first, second))
    spread = np.sqrt((a**2).sum(axis=1) * (b**2).sum(axis=1))
    return float(np.mean((a * b).sum(axis=1) / np.maximum(spread, 1e-9)))
