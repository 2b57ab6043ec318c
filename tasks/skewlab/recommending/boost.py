"""Moving up books by authors from groups that a reader has read little."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from skewlab.base.errors import NotApplicable, unknown
from skewlab.base.settings import Settings
from skewlab.recommending.base import Ratings

TOP = 10
DEPTH = 1000  # of the list that is reordered


class Boost(Settings):
    strength: float = Field(0.75, ge=0, le=1)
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
    """The values of one attribute. Unknown is the code -1, which indexes the last column of what is returned."""

    attribute: str
    names: list[str]
    codes: np.ndarray  # per book
    sizes: np.ndarray
    targets: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, smoothing: float) -> "Groups":
        codes, names = pd.factorize(column.mask(column == ""), sort=True)
        sizes = np.bincount(codes[codes >= 0], minlength=len(names))
        return cls(
            str(column.name), list(names), codes, sizes, (sizes + smoothing) / (sizes + smoothing).sum()
        )

    def counts(self, ratings: Ratings) -> np.ndarray:
        """Books per reader and group."""
        counts = np.zeros((ratings.shape[0], len(self.names) + 1))
        np.add.at(counts, (ratings.tocoo().row, self.codes[ratings.indices]), 1)
        return counts

    def boosts(self, ratings: Ratings) -> np.ndarray:
        """Per reader and group: 1 if unread, falling to 0 at the target. Unknown gets the mean over known books."""
        known = self.counts(ratings)[:, :-1]
        shares = known / np.maximum(known.sum(axis=1, keepdims=True), 1)
        boosts = np.maximum(1 - shares / self.targets, 0)
        return np.column_stack([boosts, boosts @ self.sizes / self.sizes.sum()])


def book_boosts(groups: list[Groups], ratings: Ratings, books: np.ndarray) -> np.ndarray:
    """As (attribute, reader, place), for each reader's own `books`."""
    return np.stack([np.take_along_axis(each.boosts(ratings), each.codes[books], axis=1) for each in groups])


def reordered(scores: np.ndarray, boosts: np.ndarray, strength: float) -> np.ndarray:
    """The new order of lists that are sorted by score, with read books last at minus infinity.

    A boost of 1 is worth the distance from the end of a reader's list to the mean of its top ten.
    That means the same whether scores are stars, counts or weights.
    """
    unread = np.isfinite(scores)
    lowest = np.where(unread, scores, scores[:, :1]).min(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        unit = np.nan_to_num(np.where(unread, scores, lowest)[:, :TOP].mean(axis=1, keepdims=True) - lowest)
    return np.argsort(-(scores + strength * unit * boosts.mean(axis=0)), axis=1, kind="stable")
