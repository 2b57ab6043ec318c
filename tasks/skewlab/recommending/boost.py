"""Moving up books by authors from groups that a reader has read little."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from skewlab.base.errors import NotApplicable, unknown
from skewlab.base.settings import Settings
from skewlab.recommending.base import Ratings

TOP = 10
DEPTH = 1000  # of the list that is reordered


class Boost(Settings):
    strength: float = Field(0.85, ge=0, le=1)
    attributes: tuple[str, ...] = ()  # all of them by default
    smoothing: float = Field(1000, ge=0)  # books added to each group before its share is taken

    def changed(self, wishes: Mapping[str, object]) -> Self:
        return self.parse(self.model_dump() | dict(wishes), "")

    def groups(self, attributes: pd.DataFrame) -> "list[Groups]":
        if attributes.columns.empty:
            raise NotApplicable(
                "nothing is known of the authors: add authors.csv, or set `data.options.wikidata.contact`"
            )
        for name in self.attributes:
            if name not in attributes:
                raise unknown("attribute", name, attributes.columns)
        return [Groups.of(attributes[name], self.smoothing) for name in self.attributes or attributes.columns]


@dataclass
class Groups:
    """The values of one attribute. A book with several, as `France|Peru`, belongs to each in equal part."""

    attribute: str
    names: list[str]
    codes: np.ndarray  # per book, its row of `parts`
    parts: np.ndarray  # a column per group, and last, one for unknown
    sizes: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, smoothing: float) -> "Groups":
        codes, written = pd.factorize(column)
        listed = [{each.strip() for each in value.split("|")} - {""} for value in written]
        names = sorted(set().union(*listed))
        parts = np.array([[*(name in each for name in names), not each] for each in listed], float)
        parts /= parts.sum(axis=1, keepdims=True)
        sizes = (np.bincount(codes) @ parts)[:-1]
        return cls(
            str(column.name), names, codes, parts, sizes, (sizes + smoothing) / (sizes + smoothing).sum()
        )

    def counts(self, ratings: Ratings) -> np.ndarray:
        """Books per reader and group."""
        read = (np.ones(ratings.nnz), self.codes[ratings.indices], ratings.indptr)
        return np.asarray(sparse.csr_matrix(read, (ratings.shape[0], len(self.parts))) @ self.parts)

    def boosts(self, ratings: Ratings) -> np.ndarray:
        """Per reader and group: 1 if unread, falling to 0 at the target. Unknown gets the mean over known books."""
        known = self.counts(ratings)[:, :-1]
        shares = known / np.maximum(known.sum(axis=1, keepdims=True), 1)
        boosts = np.maximum(1 - shares / self.targets, 0)
        return np.column_stack([boosts, boosts @ self.sizes / self.sizes.sum()])

    def of_books(self, values: np.ndarray, books: np.ndarray) -> np.ndarray:
        """From a value per reader and group, to one for each of that reader's `books`."""
        return np.take_along_axis(values @ self.parts.T, self.codes[books], axis=1)

    def under_read(self, ratings: Ratings) -> np.ndarray:
        """Per reader and group: whether it is known, and below its target."""
        return (self.boosts(ratings) > 0) & (np.arange(len(self.names) + 1) < len(self.names))


def book_boosts(groups: list[Groups], ratings: Ratings, books: np.ndarray) -> np.ndarray:
    """For each reader's own `books`, the mean over the attributes."""
    boosts = [each.of_books(each.boosts(ratings), books) for each in groups]
    return np.asarray(np.mean(boosts, axis=0)) if groups else np.zeros(books.shape)


def reordered(scores: np.ndarray, boosts: np.ndarray, strength: float) -> np.ndarray:
    """The new order of lists that are sorted by score, with read books last at minus infinity.

    A boost of 1 is worth the distance from the end of a reader's list to the mean of its top ten.
    That means the same whether scores are stars, counts or weights.
    """
    unread = np.isfinite(scores)
    lowest = np.where(unread, scores, scores[:, :1]).min(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        unit = np.nan_to_num(np.where(unread, scores, lowest)[:, :TOP].mean(axis=1, keepdims=True) - lowest)
    return np.argsort(-(scores + strength * unit * boosts), axis=1, kind="stable")
