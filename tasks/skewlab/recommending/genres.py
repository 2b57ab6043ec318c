"""Genres: k-means on each book's blurb, shelves and reviews."""

import re

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from skewlab.base.errors import unknown
from skewlab.base.params import Features
from skewlab.base.settings import Settings

NO_GENRE = "other"
# Shelves about the reader's copy and not about the book.
_HOUSEKEEPING = re.compile(
    r"read|own|fav|kindle|e-?book|audi|library|buy|wish|default|^books?$|my-|shelf|finish|dnf|abandon|series"
    r"|club|\d|star|^(?:novels?|adult|fiction|english|have|maybe|calibre|paperback|hardcover|nook|tbr)$"
)
ONE_AUTHOR = 0.5  # the share of a genre from which it is one author's


class Genres(Settings):
    count: int = Field(13, ge=1, le=200)
    min_authors: int = Field(10, ge=1)  # a term that fewer use is a name or a series, and is left out

    def find(self, catalogue: pd.DataFrame) -> pd.Series:
        """A genre per book."""
        author = pd.factorize(catalogue["author"])[0]
        X, terms = self._terms(catalogue, author)
        described = np.flatnonzero(X.getnnz(axis=1))
        genre = pd.Series(NO_GENRE, catalogue.index, dtype="str")
        if min(len(described), len(terms)) < 3:
            return genre
        left, sizes, _ = randomized_svd(X, min(100, len(described) - 1, len(terms) - 1), random_state=0)
        vectors = normalize(left * sizes).astype(np.float32)
        clusters = self._clusters(vectors[described], author[described])
        overall = np.asarray(X.mean(axis=0)).ravel()
        for cluster in np.unique(clusters):
            books = described[clusters == cluster]
            name = _name(
                terms[np.argsort(overall - np.asarray(X[books].mean(axis=0)).ravel(), kind="stable")]
            )
            genre.iloc[books] = f"{name} {cluster + 1}" if name in set(genre) else name
        return genre

    def _terms(self, catalogue: pd.DataFrame, author: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray]:
        shelves, words = (
            DictVectorizer(),
            CountVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,}"),
        )
        texts = catalogue["description"] + " " + catalogue["reviews"]
        # The placeholder keeps a vocabulary from being empty. It is in every row, so it is dropped below.
        views = [
            (
                shelves.fit_transform([_shelves(each) | {"": 1} for each in catalogue["shelves"]]),
                shelves,
                1.0,
            ),
            (words.fit_transform(texts + " placeholder").sqrt(), words, 0.7),
        ]
        by_author = sparse.csr_matrix((np.ones(len(author)), (author, np.arange(len(author)))))
        fewest, blocks, terms = min(self.min_authors, max(2, by_author.shape[0] // 20)), [], []
        for counts, vectorizer, weight in views:
            kept = ((by_author @ counts).getnnz(axis=0) >= fewest) & (counts.getnnz(axis=0) < len(author))
            terms.append(vectorizer.get_feature_names_out()[kept])
            counts = counts[:, kept]
            blocks.append(weight * TfidfTransformer().fit_transform(counts) if kept.any() else counts)
        return sparse.hstack(blocks, "csr"), np.concatenate(terms)

    def _clusters(self, vectors: np.ndarray, author: np.ndarray) -> np.ndarray:
        """An author weighs as the root of their books. A cluster that is still mostly one author's is dissolved."""
        count = min(self.count, len(np.unique(vectors, axis=0)))
        means = KMeans(count, n_init=5, random_state=0).fit(
            vectors, sample_weight=np.bincount(author)[author] ** -0.5
        )
        distances = means.transform(vectors)
        for _ in range(count - 1):
            shares = (
                pd.Series(author)
                .groupby(distances.argmin(axis=1))
                .agg(lambda ids: np.bincount(ids).max() / len(ids))
            )
            if shares.max() <= ONE_AUTHOR:
                break
            distances[:, shares.idxmax()] = np.inf
        return np.asarray(distances.argmin(axis=1))


def make_genres(features: Features) -> Genres:
    if features.extractor != "genres":
        raise unknown("extractor for a ranking", features.extractor, ["genres"])
    return Genres.parse(features.options, "options of genres")


def _shelves(listed: str) -> dict[str, float]:
    """From `name:count` pairs, or bare names, with spaces or commas between them."""
    pairs = re.findall(r"([^\s,:]+)(?::(\d{1,12}))?", listed.lower())
    return {name: float(count or 1) ** 0.5 for name, count in pairs if not _HOUSEKEEPING.search(name)}


def _name(ranked: np.ndarray) -> str:
    """The three top terms that do not repeat each other, as `sci-fi` and `science-fiction` would."""
    chosen: list[str] = []
    for term in ranked[:30]:
        stems = {word[:3] for each in chosen for word in each.split("-")}
        if len(chosen) < 3 and not stems & {word[:3] for word in term.split("-")}:
            chosen.append(term)
    return ", ".join(chosen).replace("-", " ")
