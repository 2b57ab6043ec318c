"""Books for one reader, with and without the boost, and why."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from skewlab.base.errors import SkewlabError
from skewlab.recommending.base import LIKED, Content, Ranker, Ratings
from skewlab.recommending.boost import DEPTH, Boost, Groups, book_boosts, reordered
from skewlab.recommending.exports import Entry, Finder
from skewlab.recommending.scoring import best_unread

MAIN_GENRES = 5
PER_GENRE = 5
GROUPS_SHOWN = 6
OUTSIDE = "outside those genres"


@dataclass
class Pick:
    title: str
    author: str
    genre: str
    unboosted_rank: int
    boost: float
    why: str


@dataclass
class Shelf:
    genre: str
    read: int
    before: list[Pick]
    after: list[Pick]


@dataclass
class Share:
    group: str
    read: int
    share: float  # of the books whose group is known; for "unknown", of all
    target: float | None
    boost: float | None


@dataclass
class Advice:
    entries: int
    rated: int
    matched: dict[str, int]  # rated books, by what matched
    unmatched: list[str]  # rated books that the catalogue lacks
    unrated: int  # books that were read without a rating: left out of the lists, and counted in the breakdown
    breakdown: dict[str, list[Share]]
    picks: list[Pick]
    shelves: list[Shelf]

    @property
    def matching(self) -> str:
        ways = ", ".join(f"{count:,} by {how}" for how, count in self.matched.items())
        return f"Matched {sum(self.matched.values()):,} of your {self.rated:,} rated books ({ways})."


@dataclass
class Adviser:
    """What a ranking study saves."""

    ranker: Ranker
    content: Content
    boost: Boost  # the default

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.content.catalogue)

    def advise(self, entries: list[Entry], boost: Boost, count: int) -> Advice:
        found = [(entry, self.finder.find(entry)) for entry in entries if entry.is_read]
        rated = [(entry, match) for entry, match in found if entry.stars]
        stars = self._row([(match[0], entry.stars) for entry, match in rated if match])
        if not stars.nnz:
            raise SkewlabError(
                f"None of the {len(rated):,} rated books is among the catalogue's {stars.shape[1]:,}. "
                "Rate a few well-known books, and export again."
            )
        read = self._row([(match[0], 1) for _, match in found if match])
        seen = self._row(
            [(each, 1) for entry, match in found for each in self.finder.editions(entry, match and match[0])]
        )
        groups = (
            boost.groups(self.content.attributes)
            if boost.attributes or len(self.content.attributes.columns)
            else []
        )
        lists = _Lists(self, stars, read, seen, groups, boost.strength)
        genre = self.content.catalogue["genre"].to_numpy()
        # By the share of a genre that was read, since genres differ in size.
        sizes, counts = Counter(genre), Counter(genre[read.indices])
        main = sorted(counts, key=lambda name: (-counts[name] / sizes[name], name))[:MAIN_GENRES]
        masks = {name: genre == name for name in main} | {OUTSIDE: ~np.isin(genre, main)}
        shelves = [
            Shelf(
                name,
                int(mask[read.indices].sum()),
                *(lists.best(PER_GENRE, each, mask) for each in (False, True)),
            )
            for name, mask in masks.items()
        ]
        return Advice(
            entries=len(entries),
            rated=len(rated),
            matched=dict(Counter(match[1] for _, match in rated if match).most_common()),
            unmatched=[f"{entry.title}, by {entry.author}" for entry, match in rated if not match],
            unrated=len(found) - len(rated),
            breakdown={each.attribute: _shares(each, read) for each in groups},
            picks=lists.best(count, True, np.ones(len(genre), bool)),
            shelves=[shelf for shelf in shelves if shelf.after],
        )

    def _row(self, pairs: list[tuple[int, float]]) -> Ratings:
        """A book that is listed twice gets the mean."""
        books, values = np.array(pairs).reshape(-1, 2).T
        size = len(self.content.catalogue)
        sums, counts = (np.bincount(books.astype(int), weights, size) for weights in (values, None))
        return sparse.csr_matrix((sums / np.maximum(counts, 1))[None], dtype=np.float32)


class _Lists:
    def __init__(
        self,
        adviser: Adviser,
        stars: Ratings,
        read: Ratings,
        seen: Ratings,
        groups: list[Groups],
        strength: float,
    ) -> None:
        self.adviser, self.stars, self.groups, self.strength = adviser, stars, groups, strength
        scores = adviser.ranker.scores(stars)
        ranked = best_unread(scores, seen, scores.shape[1])[:, : scores.shape[1] - seen.nnz]
        self.ranked = ranked[0]
        self.boosts = book_boosts(groups, read, ranked)
        self.under_read = [each.under_read(read)[0] for each in groups]
        self.order = np.arange(len(self.ranked))
        if len(self.ranked):
            first = scores[:, self.ranked[:DEPTH]]
            self.order[:DEPTH] = reordered(first, self.boosts[:, :DEPTH], strength)[0]

    def best(self, count: int, boosted: bool, among: np.ndarray) -> list[Pick]:
        """One edition of each book."""
        order, finder = self.order if boosted else np.arange(len(self.order)), self.adviser.finder
        picks: dict[tuple[str, str], Pick] = {}
        for place in order[among[self.ranked[order]]]:
            if len(picks) == count:
                break
            pick = self._pick(place, boosted)
            picks.setdefault((finder.titles[self.ranked[place]].whole, pick.author), pick)
        return list(picks.values())

    def _pick(self, place: int, boosted: bool) -> Pick:
        catalogue, book = self.adviser.content.catalogue, self.ranked[place]
        pull = self.adviser.ranker.pull(self.stars, np.array([book]))[:, 0] * (self.stars.data >= LIKED)
        liked = [
            catalogue["title"].iloc[self.stars.indices[each]]
            for each in np.argsort(-pull)[:2]
            if pull[each] > 0
        ]
        why = [
            f"you liked {' and '.join(title.split(' (')[0] for title in liked)}"
            if liked
            else "readers like it"
        ]
        rare = [
            f"{each.attribute}: {each.names[group]}"
            for each, under_read in zip(self.groups, self.under_read, strict=True)
            for group in np.flatnonzero(under_read * each.parts[each.codes[book]])
        ]
        if boosted and self.strength and rare:
            why.append(f"widens your reading ({', '.join(rare)})")
        title, author, genre = catalogue[["title", "author", "genre"]].iloc[book]
        boost = round(float(self.boosts[0, place]), 2)
        return Pick(title, author, genre, int(place) + 1, boost, "; ".join(why))


def _shares(groups: Groups, read: Ratings) -> list[Share]:
    (counts,), (boosts,) = groups.counts(read), groups.boosts(read)
    known, order = max(counts[:-1].sum(), 1), np.lexsort((-groups.sizes, -counts[:-1]))
    shares = [
        Share(
            groups.names[each], round(counts[each]), counts[each] / known, groups.targets[each], boosts[each]
        )
        for each in order[:GROUPS_SHOWN]
    ]
    if len(rest := order[GROUPS_SHOWN:]):
        total = counts[rest].sum()
        shares.append(
            Share(f"{len(rest)} others", round(total), total / known, groups.targets[rest].sum(), None)
        )
    return [*shares, Share("unknown", int(counts[-1]), counts[-1] / counts.sum(), None, boosts[-1])]
