"""Groups of rows, such as films, ranked by how many of their rows a word list gave an emotion."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from skewlab.base.errors import SkewlabError, unknown
from skewlab.web.answering import Answer, Answerer
from skewlab.web.doubts import UNKNOWN_TEXT
from skewlab.web.questions import Mood, Question

# Among thousands of groups some small one is always lucky, so the bound is wider than the usual two.
STANDARD_ERRORS = 3
SAMPLES = 3


@dataclass(frozen=True)
class Match:
    name: str
    url: str | None
    rows: int
    count: int
    score: float
    counts: dict[str, int]
    samples: list[str]


@dataclass(frozen=True)
class Ranking:
    noun: str
    emotion: str | None  # none for words that the model does not know
    reading: Answer | None
    total: int  # groups with any row of that emotion
    groups: list[Match]
    labels: str = "word list"


def lower_bound(counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The low end of Wilson's interval for a share."""
    z = STANDARD_ERRORS
    spread = z * np.sqrt(counts * (rows - counts) / rows + z**2 / 4)
    return np.asarray((counts + z**2 / 2 - spread) / (rows + z**2))


class Groups:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.noun: str = saved["noun"]
        self.groups: list[dict[str, Any]] = saved["groups"]
        totals: Counter[str] = Counter()
        for group in self.groups:
            totals.update(group["counts"])
        self.emotions = [emotion for emotion, _ in totals.most_common()]
        rows = np.array([max(group["rows"], 1) for group in self.groups], float)
        self._ranked: dict[str, list[tuple[int, float]]] = {}
        for emotion in self.emotions:
            counts = np.array([group["counts"].get(emotion, 0) for group in self.groups], float)
            scores = lower_bound(counts, np.maximum(rows, counts))
            order = np.argsort(-scores, kind="stable")
            order = order[counts[order] > 0]
            self._ranked[emotion] = list(zip(order.tolist(), scores[order].tolist(), strict=True))

    def rank(self, mood: Mood, answerer: Callable[[], Answerer]) -> Ranking:
        """The model is loaded only for a mood in words."""
        emotion: str | None = unicodedata.normalize("NFC", mood.emotion)
        reading = None
        if bool(emotion) == bool(mood.text.strip()):
            raise SkewlabError("Either pick an emotion, or describe your mood in words.")
        if not emotion:
            reading = answerer().answer(Question(text=mood.text))
            known = all(doubt.rule != UNKNOWN_TEXT for doubt in reading.doubts)
            emotion = reading.prediction if known else None
        elif emotion not in self._ranked:
            raise unknown("emotion", emotion, self.emotions)
        ranked = self._ranked.get(emotion or "", [])
        best = [_match(self.groups[place], emotion or "", score) for place, score in ranked[: mood.limit]]
        return Ranking(self.noun, emotion, reading, len(ranked), best)


def _match(group: dict[str, Any], emotion: str, score: float) -> Match:
    # Addresses come from crawled pages, and a `javascript:` one must not become a link.
    url = group.get("url") or ""
    return Match(
        name=str(group["name"]),
        url=url if re.match(r"https?://", url) else None,
        rows=group["rows"],
        count=group["counts"][emotion],
        score=round(score, 4),
        counts=group["counts"],
        samples=group.get("samples", {}).get(emotion, [])[:SAMPLES],
    )
