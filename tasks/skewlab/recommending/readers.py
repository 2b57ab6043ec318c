"""Which readers train, validate and test, and which of a held-out reader's ratings are hidden."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Splitting
from skewlab.data.plan import Fold, Round, Split, seeded_hash, stratified_parts
from skewlab.data.split import fold_rounds
from skewlab.recommending.base import Ratings

HIDDEN = 0.2
FEWEST = 5  # ratings, with fewer of which a reader only trains


def split_readers(rows: pd.DataFrame, settings: Splitting, seed: int) -> Split:
    """A part per rating. Readers who are never held out are in a last part, on which every fit trains."""
    if settings.method not in ("kfold", "stratified"):
        raise SkewlabError("Readers are split by `method: kfold`, or once by `method: stratified`.")
    reader, keys = pd.factorize(rows["reader"].to_numpy())
    tested = (np.bincount(reader) >= FEWEST) & (np.bincount(reader, rows["extra"]) == 0)
    key, part = seeded_hash(keys, seed), np.full(len(keys), settings.folds)
    if tested.any():
        part[tested] = stratified_parts(key[tested], np.zeros(tested.sum(), int), settings.folds)

    def with_rest(fold: Fold) -> Fold:
        return Fold((*fold.train, settings.folds), fold.held)

    rounds = fold_rounds(settings.folds, settings.folds if settings.method == "kfold" else 1, thorough=False)
    rounds = [Round(with_rest(each.test), tuple(map(with_rest, each.checks))) for each in rounds]
    facts = {"method": settings.method, "groups": int(tested.sum()), "only_trained_on": int((~tested).sum())}
    return Split(part[reader].astype(np.int8), key[reader], rounds, facts)


@dataclass
class HeldOut:
    ids: np.ndarray  # of the readers
    visible: Ratings
    hidden: Ratings


@dataclass
class Readers:
    """Ratings in the order of their readers, as the loader gives them."""

    rows: pd.DataFrame
    split: Split
    books: int
    seed: int

    def matrix(self, places: np.ndarray) -> tuple[np.ndarray, Ratings]:
        """The readers' ids, and their ratings among `places`."""
        rows = self.rows.iloc[places]
        reader, ids = pd.factorize(rows["reader"].to_numpy())
        return ids, sparse.csr_matrix((rows["rating"], (reader, rows["book"])), (len(ids), self.books))

    def held_out(self, part: int) -> HeldOut:
        rows = self.rows.iloc[places := self.split.rows(part)]
        draws = pd.Series(seeded_hash(rows["id"].to_numpy(), self.seed)).groupby(rows["reader"].to_numpy())
        hidden = (draws.rank(method="first") <= (HIDDEN * draws.transform("size")).round()).to_numpy()
        ids, visible = self.matrix(places[~hidden])
        return HeldOut(ids, visible, self.matrix(places[hidden])[1])

    @cached_property
    def everyone(self) -> Ratings:
        return self.matrix(np.arange(len(self.rows)))[1]
