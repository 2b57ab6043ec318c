"""Text features in which the costly part is learnt, and so is fitted on each training set."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from sklearn.preprocessing import normalize

from skewlab.data.words import Tokenizer, require_extra, words
from skewlab.features.base import Learner, OfText, Values
from skewlab.features.ngrams import count_words
from skewlab.features.pretrained import Centred
from skewlab.features.tfidf import Vocabulary, jamo


class Tokenized(OfText):
    """The shared, row-by-row part: each text as its tokens with a space between."""

    tokenizer: Tokenizer = "words"

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        return np.array([" ".join(text) for text in words(rows["text"].tolist(), self.tokenizer)], object)


class Doc2Vec(Tokenized):
    size: PositiveInt = 100
    epochs: PositiveInt = 12

    def learner(self) -> Learner:
        return ParagraphVectors(self)


class ParagraphVectors(Centred):
    """Distributed bag of words (Le and Mikolov 2014). One worker, since several do not repeat."""

    def __init__(self, settings: Doc2Vec) -> None:
        self.settings = settings

    def fit(self, values: np.ndarray) -> Self:
        from gensim.models import doc2vec

        documents = [doc2vec.TaggedDocument(text.split(), [number]) for number, text in enumerate(values)]
        size, epochs = self.settings.size, self.settings.epochs
        self.model = doc2vec.Doc2Vec(documents, vector_size=size, epochs=epochs, dm=0, min_count=2, workers=1)
        self.model.dv.vectors = np.empty((0, size), np.float32)  # training rows are inferred like any others
        return super().fit(self._infer(values[:2000]))

    def transform(self, values: np.ndarray) -> np.ndarray:
        return super().transform(self._infer(values))

    def _infer(self, values: np.ndarray) -> np.ndarray:
        """gensim's `infer_vector` starts from Python's string hash, which differs between processes."""
        from gensim.models.doc2vec_inner import train_document_dbow

        vectors, free = np.zeros((len(values), 1, self.settings.size), np.float32), np.ones(1, np.float32)
        for text, vector in zip(values, vectors, strict=True):
            self.model.random.seed(0)
            # All passes in one call: the cost is in the call, not in the few words.
            passes = text.split()[:500] * self.settings.epochs
            train_document_dbow(
                self.model, passes, [0], 0.025, learn_hidden=False, doctag_vectors=vector, doctags_lockf=free
            )
        return np.asarray(normalize(vectors[:, 0]))


class JamoFastText(Tokenized):
    """The mean of fastText vectors that are built from runs of Hangul letters."""

    tokenizer: Tokenizer = "spaces"
    size: PositiveInt = 100
    epochs: PositiveInt = 5

    def learner(self) -> Learner:
        return SubwordVectors(self)


class SubwordVectors(Centred):
    def __init__(self, settings: JamoFastText) -> None:
        self.settings = settings

    def fit(self, values: np.ndarray) -> Self:
        from gensim.models import FastText

        texts, size, epochs = (
            [jamo(text).split() for text in values],
            self.settings.size,
            self.settings.epochs,
        )
        self.vectors = FastText(
            texts, vector_size=size, epochs=epochs, sg=1, min_count=2, bucket=100_000, workers=1
        ).wv
        return super().fit(self._means(values[:2000]))

    def transform(self, values: np.ndarray) -> np.ndarray:
        return super().transform(self._means(values))

    def _means(self, values: np.ndarray) -> np.ndarray:
        known: dict[str, np.ndarray] = {}
        means = np.zeros((len(values), self.settings.size), np.float32)
        for mean, text in zip(means, values, strict=True):
            for word in jamo(text).split():
                mean += known[word] if word in known else known.setdefault(word, self.vectors[word])
        return np.asarray(normalize(means))


class CohesionTfidf(Tokenized):
    """TF-IDF after soynlp's tokenizer, which learns from the training texts where words end."""

    tokenizer: Tokenizer = "spaces"

    def pinned(self) -> Self:
        require_extra("soynlp")
        return self

    def learner(self) -> Learner:
        return Cohesion(min_df=2, max_terms=500_000)


class Cohesion(Vocabulary):
    def fit(self, values: np.ndarray) -> Self:
        from soynlp.tokenizer import LTokenizer
        from soynlp.word import WordExtractor

        extractor = WordExtractor(verbose_points=0)
        with redirect_stdout(io.StringIO()):
            extractor.train(values.tolist())
            scores = {word: forward for word, (forward, _) in extractor.all_cohesion_scores().items()}
        self.tokenizer: Any = LTokenizer(scores)
        return super().fit(self._counts(values))

    def transform(self, values: np.ndarray) -> Values:
        return super().transform(self._counts(values))

    def _counts(self, values: np.ndarray) -> Values:
        return count_words([self.tokenizer.tokenize(text) for text in values], (1, 2))
