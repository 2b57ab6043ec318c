"""Which parts of a text drive a prediction, for any model: each is left out in turn, in one batch."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MAX_SPANS = 60
MAX_CHARACTERS = 200_000  # in the whole batch
FAINT = 0.01  # in log-odds

Span = tuple[int, int]


@dataclass(frozen=True)
class Part:
    start: int
    end: int
    text: str
    weight: float  # what it adds to the log-odds of the predicted class
    points_to: str | None  # the class whose log-odds it raises most


def word_spans(text: str) -> list[Span]:
    """The words, or in a long text, as many runs of words as one batch allows."""
    words = [found.span() for found in re.finditer(r"\S+", text)]
    if not words:
        return []
    most = min(len(words), MAX_SPANS, max(MAX_CHARACTERS // len(text), 2))
    return [(words[run[0]][0], words[run[-1]][1]) for run in np.array_split(np.arange(len(words)), most)]


def leave_out(
    text: str,
    spans: list[Span],
    whole: np.ndarray,
    classes: list[str],
    probabilities: Callable[[list[str]], np.ndarray],
) -> list[Part]:
    """`whole` is the prediction for the text itself. `spans` may be words, sentences or passages."""
    if not spans:
        return []
    without = probabilities([(text[:start] + text[end:].lstrip()).strip() for start, end in spans])
    effects = _log_odds(whole) - _log_odds(without)
    return [
        Part(
            start,
            end,
            text[start:end],
            round(float(effect[whole.argmax()]), 4),
            classes[effect.argmax()] if effect.max() >= FAINT else None,
        )
        for (start, end), effect in zip(spans, effects, strict=True)
    ]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Near certainty a probability hardly moves, but its odds still do."""
    own = np.maximum(probabilities, 1e-12, dtype=np.float64)
    return np.asarray(np.log(own) - np.log(own @ (1 - np.eye(own.shape[-1]))))
