"""Token ids for networks, and word vectors: from a word2vec or GloVe file, or trained on the training rows."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
from pydantic import PositiveInt
from scipy import sparse
from sklearn.preprocessing import normalize

from skewlab.base import outside
from skewlab.base.errors import NotApplicable, SkewlabError
from skewlab.base.files import sha256
from skewlab.data.downloads import mirrored
from skewlab.features.base import Learner
from skewlab.features.learnt_text import Tokenized
from skewlab.features.pretrained import Centred

PADDING, UNKNOWN = 0, 1
TRAIN, GLOVE = "train", "glove"


class WithVectors(Tokenized):
    vectors: str | None = None  # `train`, `glove` for the mirror's file, or the path of a file
    size: PositiveInt = 100  # of trained vectors
    max_vectors: PositiveInt = 200_000  # read from a file, which lists the commonest words first
    sha256: str | None = None  # of the file; filled in by the `features` stage

    def pinned(self) -> Self:
        if self.vectors in (None, TRAIN):
            return self
        return self.model_copy(update={"sha256": sha256(self._file())})

    def _file(self) -> Path:
        if self.vectors == GLOVE:
            if not (files := sorted((folder.glob("*.txt")) if (folder := mirrored(GLOVE)) else [])):
                raise NotApplicable(
                    "it needs GloVe: download it from nlp.stanford.edu/projects/glove, "
                    "and give the file as `options.vectors`"
                )
            return files[0]
        outside.watch("path", str(self.vectors))
        if not (path := Path(str(self.vectors))).is_file():
            raise SkewlabError(f"the word vectors {path} are not a file; check `options.vectors`")
        return path

    def from_file(self) -> Any:
        """gensim's `KeyedVectors`. Word2vec's formats start with a line of sizes, and GloVe's does not."""
        from gensim.models import KeyedVectors
        from gensim.utils import open as open_compressed

        if self.sha256 not in (None, sha256(path := self._file())):
            raise SkewlabError(
                f"{path} has changed since the features were made; `skewlab run` makes them again"
            )
        try:
            with open_compressed(path, "rb") as file:
                sized = len(file.readline(10_000).split()) == 2
            return KeyedVectors.load_word2vec_format(
                path,
                binary=".bin" in path.suffixes,
                no_header=not sized,
                limit=self.max_vectors if sized else None,
            )
        except (ValueError, EOFError, TypeError, IndexError, UnboundLocalError):
            raise SkewlabError(f"{path} is not in word2vec's or GloVe's format; download it again") from None


def _word2vec(texts: list[str], size: int) -> Any:
    from gensim.models import Word2Vec

    # One worker, since several do not repeat. A small corpus needs more passes.
    split = [text.split() for text in texts]
    epochs = int(np.clip(10**7 // max(sum(map(len, split)), 1), 2, 20))
    return Word2Vec(split, vector_size=size, window=3, min_count=2, epochs=epochs, alpha=0.05, workers=1).wv


class Tokens(WithVectors):
    """Token ids, padded with zeros, for networks that have their own embeddings."""

    max_tokens: PositiveInt = 64
    max_words: PositiveInt = 30_000
    min_count: PositiveInt = 2

    def learner(self) -> Learner:
        return TokenIds(self)


class TokenIds(Learner):
    def __init__(self, settings: Tokens) -> None:
        self.settings = settings

    def fit(self, values: np.ndarray) -> Self:
        counts = Counter(chain.from_iterable(map(str.split, values))).most_common(self.settings.max_words)
        common = [word for word, count in counts if count >= self.settings.min_count]
        self.ids = {word: number for number, word in enumerate(common, UNKNOWN + 1)}
        return self

    def transform(self, values: np.ndarray) -> np.ndarray:
        ids = np.full((len(values), self.settings.max_tokens), PADDING, np.int32)
        for row, text in zip(ids, values, strict=True):
            known = [self.ids.get(word, UNKNOWN) for word in text.split()[: len(row)]]
            row[: len(known)] = known
        return ids

    def about(self, encoded: np.ndarray, cache: Path | None) -> np.ndarray | None:
        """A vector per id, which is NaN where there is none."""
        if self.settings.vectors is None:
            return None
        if self.settings.vectors == TRAIN:
            trained = joblib.Memory(cache and cache / "word2vec", verbose=0).cache(_of_ids)
            known, names = trained(encoded, self.settings.size), [*map(str, self.ids.values())]
        else:
            known, names = self.settings.from_file(), list(self.ids)
        table = np.full((len(names) + UNKNOWN + 1, known.vector_size), np.nan, np.float32)
        for number, name in enumerate(names, UNKNOWN + 1):
            if (spelt := name if name in known else name.title()) in known:
                table[number] = known[spelt]
        return table


def _of_ids(encoded: np.ndarray, size: int) -> Any:
    return _word2vec([" ".join(map(str, filter(None, row))) for row in encoded.tolist()], size)


class MeanVectors(WithVectors):
    """The mean of a text's word vectors."""

    vectors: str = GLOVE

    def learner(self) -> Learner:
        return Averaged(self)


class Averaged(Centred):
    def __init__(self, settings: MeanVectors) -> None:
        self.settings = settings

    def fit(self, values: np.ndarray) -> Self:
        settings = self.settings
        known = (
            _word2vec(values.tolist(), settings.size) if settings.vectors == TRAIN else settings.from_file()
        )
        self.ids = {word: place for place, word in enumerate(known.index_to_key[: settings.max_vectors])}
        self.table = known.vectors[: len(self.ids)]
        return super().fit(self._means(values[:5000]))

    def transform(self, values: np.ndarray) -> np.ndarray:
        return super().transform(self._means(values))

    def _means(self, values: np.ndarray) -> np.ndarray:
        found = [[self.ids[word] for word in text.split() if word in self.ids] for text in values]
        places, starts = np.fromiter(chain.from_iterable(found), int), np.cumsum([0, *map(len, found)])
        counts = sparse.csr_matrix(
            (np.ones(len(places), np.float32), places, starts), (len(found), len(self.ids))
        )
        return np.asarray(normalize(counts, "l1") @ self.table)
