"""Features of how English is written, more than of what it says."""

import math
import re
from functools import lru_cache

import numpy as np
from pydantic import PositiveInt
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from skewlab.data.words import MARKS, words
from skewlab.features.base import Learner
from skewlab.features.ngrams import BITS, count_words
from skewlab.features.tfidf import Tfidf, Vocabulary

START = "^"
VIEWS = np.array([0.5, 1, 0.8, 0.45, 0.2], np.float32)  # weights: words, pairs, skeletons, affixes, sizes


class StyleTfidf(Tfidf):
    """Words and marks, their pairs, the sentence's skeleton, how its words begin and end, and its size."""

    ngrams: tuple[PositiveInt, PositiveInt] = (2, 4)  # of the skeleton
    max_terms: PositiveInt = 1_200_000

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        cased = [MARKS.findall(text) for text in texts]
        lower = [[word.lower() for word in text] for text in cased]
        affixes = [[end for word in text if len(word) > 4 for end in (word[:4], word[-3:])] for text in lower]
        views = [
            count_words(lower, (1, 1)),
            count_words([[START, *text] for text in lower], (1, 2)),
            count_words([[START, *map(_shape, text)] for text in cased], self.ngrams),
            count_words(affixes, (1, 1)),
            count_words([*map(_sizes, cased)], (1, 1)),
        ]
        return sparse.hstack(views, "csr")

    def learner(self) -> Learner:
        return Views(self.min_df, self.max_terms)


def _sizes(text: list[str]) -> list[str]:
    """Its length, its commas at about that length, and the length of its words."""
    if not text:
        return []
    length, commas = math.log(len(text)), min(text.count(","), 6)
    return [
        f"L{int(4 * length)}",
        f"C{commas}-{int(2 * length)}",
        f"W{round(2 * len(''.join(text)) / len(text))}",
    ]


@lru_cache(2**17)
def _shape(word: str) -> str:
    """A function word or a mark as it is, and any other word as a hint of its part of speech."""
    if word.lower() in ENGLISH_STOP_WORDS or not word.isalpha():
        return word.lower()
    return "N" if word[0].isupper() else "-" + "".join(re.findall(r"(?:ly|ed|ng|s)$", word))


class Views(Vocabulary):
    """Each view has a fixed length, so that the many skeletons do not drown the few words."""

    def transform(self, values: sparse.csr_matrix) -> sparse.csr_matrix:
        weighted, view = super().transform(values), (self.terms >> BITS).astype(np.int32)
        for start in range(0, weighted.shape[0], 20_000):
            edges = weighted.indptr[start : start + 20_001]
            data, views = weighted.data[edges[0] : edges[-1]], view[weighted.indices[edges[0] : edges[-1]]]
            cell = np.repeat(np.arange(len(edges) - 1) * len(VIEWS), np.diff(edges)) + views
            data *= VIEWS[views] / np.linalg.norm(VIEWS) / np.sqrt(np.bincount(cell, data**2))[cell]
        return weighted


class WordFrequencies(Tfidf):
    """The commonest words and marks, each as its share of the text."""

    ngrams: tuple[PositiveInt, PositiveInt] = (1, 1)
    max_terms: PositiveInt = 500

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        return count_words(list(words(texts, "marks")), self.ngrams)

    def learner(self) -> Learner:
        return Shares(self.min_df, self.max_terms)


class Shares(Vocabulary):
    def transform(self, values: sparse.csr_matrix) -> sparse.csr_matrix:
        return normalize(values.astype(np.float32), "l1")[:, self.terms]
