"""Curves and examples for one cell."""

import numpy as np
from sklearn.metrics import precision_recall_curve

POINTS = 51


def precision_at_recalls(is_positive: np.ndarray, scores: np.ndarray) -> list[tuple[float, float]]:
    """At evenly spaced recalls, the precision of the highest threshold that reaches each."""
    precision, recall, _ = precision_recall_curve(is_positive, scores)
    wanted = np.linspace(0, 1, POINTS)
    reached = precision[::-1][np.searchsorted(recall[::-1], np.maximum(wanted - 1e-12, 1e-12))]
    return list(zip(wanted.round(4).tolist(), reached.round(4).tolist(), strict=True))


def most_confident(
    y: np.ndarray, probabilities: np.ndarray, label: int, right: bool, count: int
) -> np.ndarray:
    """Positions of the rows of one class that were answered most surely, and rightly or wrongly."""
    places = np.flatnonzero((y == label) & ((probabilities.argmax(axis=1) == y) == right))
    return places[np.argsort(-probabilities[places].max(axis=1), kind="stable")[:count]]
