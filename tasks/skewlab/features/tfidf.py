"""TF-IDF of word and character n-grams. Texts are counted once; each training set picks its own vocabulary."""

from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from skewlab.base.errors import NotApplicable
from skewlab.base.processes import run_all
from skewlab.data.rows import Profile
from skewlab.features.base import Extractor, Learner, role_column

# Hashing needs no shared vocabulary, so counting learns nothing and runs on all cores.
BUCKETS = 2**23
CHUNK = 5000


class WordTfidf(Extractor):
    analyzer: ClassVar[str] = "word"
    ngrams: tuple[PositiveInt, PositiveInt] = (1, 2)
    min_df: int = Field(2, ge=1)
    max_terms: int = Field(300_000, ge=1)
    lowercase: bool = True

    def columns(self, profile: Profile) -> list[str]:
        return role_column("text", profile)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> sparse.csr_matrix:
        counter = HashingVectorizer(
            analyzer=self.analyzer,
            ngram_range=self.ngrams,
            lowercase=self.lowercase,
            # Emoji, "!" and "?" say a lot; commas and full stops only add length.
            token_pattern=r"\w+|[^\w\s.,'’]" if self.analyzer == "word" else None,
            n_features=BUCKETS,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        texts = rows["text"]

        def count(start: int) -> sparse.csr_matrix:
            return counter.transform(texts.iloc[start : start + CHUNK].tolist())

        return sparse.vstack(run_all(count, range(0, len(texts), CHUNK), "Counting n-grams"), "csr")

    def learner(self) -> Learner:
        return Vocabulary(self.min_df, self.max_terms)


class CharTfidf(WordTfidf):
    analyzer: ClassVar[str] = "char_wb"
    ngrams: tuple[PositiveInt, PositiveInt] = (2, 4)


class Vocabulary(Learner):
    def __init__(self, min_df: int, max_terms: int) -> None:
        self.min_df, self.max_terms = min_df, max_terms

    def fit(self, values: sparse.csr_matrix) -> Self:
        texts_with = np.bincount(values.indices)
        terms = np.flatnonzero(texts_with >= self.min_df)
        if not len(terms):
            raise NotApplicable(f"no term occurs in {self.min_df} training texts; lower `min_df`")
        self.terms = np.sort(terms[np.argsort(-texts_with[terms], kind="stable")[: self.max_terms]])
        self.weights = TfidfTransformer(sublinear_tf=True).fit(values[:, self.terms])
        return self

    def transform(self, values: sparse.csr_matrix) -> sparse.csr_matrix:
        return self.weights.transform(values[:, self.terms], copy=False)
