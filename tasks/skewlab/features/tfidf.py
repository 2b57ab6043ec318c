"""TF-IDF of n-grams. Texts are counted once, and each training set picks its own vocabulary."""

import unicodedata
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from skewlab.base.errors import NotApplicable
from skewlab.base.processes import progress, run_all
from skewlab.data.words import Tokenizer, okt, words
from skewlab.features.base import Learner, OfText
from skewlab.features.ngrams import count_characters, count_words

CHUNK = 5000
FEW = 50_000  # counts, below which a search is quicker than a pass over all buckets


class Tfidf(OfText):
    ngrams: tuple[PositiveInt, PositiveInt]
    min_df: int = Field(2, ge=1)
    max_terms: int = Field(500_000, ge=1)

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        raise NotImplementedError

    @property
    def can_fork(self) -> bool:
        return True

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> sparse.csr_matrix:
        def count(start: int) -> sparse.csr_matrix:
            return self.count(rows["text"].iloc[start : start + CHUNK].tolist())

        starts, what = range(0, len(rows), CHUNK), "Counting n-grams"
        counts = (
            run_all(count, starts, what)
            if self.can_fork
            else list(progress(map(count, starts), len(starts), what))
        )
        return sparse.vstack(counts, "csr")

    def learner(self) -> Learner:
        return Vocabulary(self.min_df, self.max_terms)


class WordTfidf(Tfidf):
    ngrams: tuple[PositiveInt, PositiveInt] = (1, 2)
    tokenizer: Tokenizer = "words"

    @property
    def can_fork(self) -> bool:
        return self.tokenizer in ("words", "marks", "spaces")  # the others have threads of their own

    def pinned(self) -> Self:
        if self.tokenizer == "okt":
            okt()
        return self

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        return count_words(list(words(texts, self.tokenizer)), self.ngrams)


class CharTfidf(Tfidf):
    ngrams: tuple[PositiveInt, PositiveInt] = (1, 4)
    lowercase: bool = True

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        spaced = [f" {' '.join((text.lower() if self.lowercase else text).split())} " for text in texts]
        return count_characters(spaced, self.ngrams)


class JamoTfidf(CharTfidf):
    """Hangul taken apart into letters, so that 슬프다 and 슬퍼요 share most of their start."""

    ngrams: tuple[PositiveInt, PositiveInt] = (2, 6)

    def count(self, texts: list[str]) -> sparse.csr_matrix:
        return super().count([jamo(text) for text in texts])


def jamo(text: str) -> str:
    return unicodedata.normalize("NFKD", text)


class Vocabulary(Learner):
    def __init__(self, min_df: int, max_terms: int) -> None:
        self.min_df, self.max_terms = min_df, max_terms

    def fit(self, values: sparse.csr_matrix) -> Self:
        texts_with = np.zeros(values.shape[1], np.int64)
        for start in range(0, values.nnz, 2**24):  # in pieces, as counting copies its input to 64 bits
            texts_with += np.bincount(values.indices[start : start + 2**24], minlength=values.shape[1])
        terms = np.flatnonzero(texts_with >= self.min_df)
        if not len(terms):
            raise NotApplicable(f"no term occurs in {self.min_df} training texts; lower `min_df`")
        self.terms = np.sort(terms[np.argsort(-texts_with[terms], kind="stable")[: self.max_terms]])
        self.weights = TfidfTransformer(sublinear_tf=True)
        self.weights.idf_ = (np.log((1 + values.shape[0]) / (1 + texts_with[self.terms])) + 1).astype(
            np.float32
        )
        return self

    def transform(self, values: sparse.csr_matrix) -> sparse.csr_matrix:
        if values.nnz > FEW:
            counts = values[:, self.terms]
        else:
            places = np.minimum(np.searchsorted(self.terms, values.indices), len(self.terms) - 1)
            known = values.data * (self.terms[places] == values.indices)
            counts = sparse.csr_matrix(
                (known, places, values.indptr.copy()), (values.shape[0], len(self.terms))
            )
            counts.eliminate_zeros()
        counts.data = counts.data.astype(np.float32)
        return self.weights.transform(counts, copy=False)
