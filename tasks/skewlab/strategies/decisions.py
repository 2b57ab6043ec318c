"""Strategies that move the decision between classes, for the study's objective."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from skewlab.strategies.base import Decision, Utility

STEPS = 161
PASSES = 3


class LogitAdjust(Decision):
    """Subtracts a multiple of each class's log prior (Menon et al. 2021); the multiple is validated."""

    def shift(self, log_p: np.ndarray, y: np.ndarray, counts: np.ndarray, utility: Utility) -> np.ndarray:
        classes = log_p.shape[1]
        shifts = -np.linspace(0, 1.5, 31)[:, None] * np.log(np.maximum(counts, 1) / counts.max())
        pairs = (y * classes + (log_p + shift).argmax(axis=1) for shift in shifts)
        confusions = np.stack([np.bincount(each, minlength=classes**2) for each in pairs])
        return np.asarray(shifts[_best(utility(confusions.reshape(-1, classes, classes)), width=1)])


class Threshold(Decision):
    """A threshold per class, tuned one class at a time, starting from the best logit adjustment."""

    def shift(self, log_p: np.ndarray, y: np.ndarray, counts: np.ndarray, utility: Utility) -> np.ndarray:
        shift = LogitAdjust().shift(log_p, y, counts, utility).copy()
        # Only differences matter, so the largest class stays where it is.
        movable = [label for label in np.argsort(counts, kind="stable")[:-1] if (y == label).any()]
        for label in movable * (PASSES if len(movable) > 1 else 1):
            candidates, confusions = _sweep(log_p + shift, y, label)
            shift[label] += candidates[_best(utility(confusions), width=2)]
        return shift


def _sweep(scores: np.ndarray, y: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Candidate shifts of one class, and the confusion matrix under each."""
    classes = scores.shape[1]
    rivals = np.where(np.arange(classes) == label, -np.inf, scores)
    needed = rivals.max(axis=1) - scores[:, label]
    own = needed[y == label]
    candidates = np.linspace(min(own.min(), 0) - 0.1, max(own.max(), 0) + 0.1, STEPS)
    cell = (np.searchsorted(candidates, needed, "right") * classes + y) * classes + rivals.argmax(axis=1)
    arriving = np.bincount(cell, minlength=(STEPS + 1) * classes**2).reshape(STEPS + 1, classes, classes)
    taken = arriving.cumsum(axis=0)
    confusions = taken[-1] - taken[:-1]
    confusions[:, :, label] = taken[:-1].sum(axis=2)
    return candidates, confusions


def _best(utilities: np.ndarray, width: int) -> int:
    """The top of the smoothed curve: a lone spike on validation rows is luck. Ties go to their middle."""
    smooth = gaussian_filter1d(utilities.astype(float), width, mode="nearest")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-12)
    return int(best[len(best) // 2])
