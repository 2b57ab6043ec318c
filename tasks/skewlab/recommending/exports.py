"""A Goodreads library export, matched with the catalogue."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.data.editions import Title, isbn13, person
from skewlab.data.read import column_name, read_table
from skewlab.data.values import tidy

MAX_BOOKS = 50_000
NEEDED = ["Title", "Author", "My Rating"]
# Any other shelf, such as one for abandoned books, may hold what was read.
UNREAD_SHELVES = r"to.?read|wish|want|tbr|maybe|buy|interest|unread"
# A subtitle that makes another work of the same title.
_OTHER_WORK = re.compile(
    r"\b(?:graphic|manga|comics?|vol(?:ume)?|part|book (?:\d+|one|two|three)|guide|companion|summary|sequel"
    r"|screenplay|play|journal|workbook|cookbook|coloring|sampler|preview|trilogy|collection|stories)\b"
)


@dataclass(frozen=True)
class Entry:
    title: str
    author: str
    key: str
    isbns: tuple[str, ...]
    stars: float  # 0 for unrated
    is_read: bool


def read_export(path: Path) -> list[Entry]:
    try:
        table = read_table(path, NEEDED).rename(columns=column_name)
    except SkewlabError as error:
        raise SkewlabError(
            f"{error} It should be the file from Goodreads' My Books, Import and export."
        ) from None
    if len(table) > MAX_BOOKS:
        raise SkewlabError(
            f"{path.name} has {len(table):,} books, and the limit is {MAX_BOOKS:,}. Remove some."
        )
    names = ["title", "author", "my rating", "book id", "isbn", "isbn13", "exclusive shelf", "date read"]
    table = table.reindex(columns=names, fill_value="").astype("str").apply(tidy)
    # Titles are printed, and a terminal would obey control characters.
    table = table.apply(lambda column: column.str.replace(r"[\x00-\x1f\x7f-\x9f]", " ", regex=True))
    stars = pd.to_numeric(table["my rating"].str.replace(",", ".").replace("", "0"), errors="coerce")
    if len(bad := table.index[~(stars.between(1, 5) | (stars == 0))]):
        written = table["my rating"][bad[0]][:30]
        raise SkewlabError(
            f"{path.name}, line {bad[0]}: the rating is {written!r}. Write 1 to 5, or 0 for none."
        )
    is_read = ~table["exclusive shelf"].str.lower().str.contains(UNREAD_SHELVES) | (table["date read"] != "")
    return [
        Entry(title, author, re.sub(r"[.,]0+$|[,\s]", "", key), (isbn13(ten), isbn13(thirteen)), rating, read)
        for (title, author, _, key, ten, thirteen, *_), rating, read in zip(
            table.to_numpy(), stars, is_read | (stars > 0), strict=True
        )
        if title or author
    ]


class Finder:
    """Finds the catalogue's book for an entry. Where two could be meant, it finds none."""

    def __init__(self, catalogue: pd.DataFrame) -> None:
        self.titles = [Title.of(title) for title in catalogue["title"]]
        self.originals = [Title.of(title) for title in catalogue["original_title"]]
        self.people = [{*map(person, authors.split(","))} - {""} for authors in catalogue["authors"]]
        self.works = catalogue["work_id"].tolist()
        self.by_isbn, *by_ids = (
            {value: place for place, value in enumerate(catalogue[column]) if value}
            for column in ("isbn", "best_book_id", "key")
        )
        self.by_id = by_ids[0] | by_ids[1]
        self.by_person: dict[str, list[int]] = defaultdict(list)
        for place, people in enumerate(self.people):
            for each in people:
                self.by_person[each].append(place)

    def find(self, entry: Entry) -> tuple[int, str] | None:
        """The book's position, and what matched."""
        title, author = Title.of(entry.title), person(entry.author)
        numbers = [
            ("id", self.by_id.get(entry.key)),
            *(("ISBN", self.by_isbn.get(each)) for each in entry.isbns),
        ]
        for how, place in numbers:
            # A number that a spreadsheet has damaged can be another book's.
            if place is not None and (author in self.people[place] or title.main == self.titles[place].main):
                return place, how
        theirs = [
            place for place in self.by_person.get(author, []) if not title.contradicts(self.titles[place])
        ]
        for titles, alike in (
            (self.titles, _equal),
            (self.originals, _equal),
            (self.titles, _but_for_a_subtitle),
        ):
            if found := [place for place in theirs if alike(title, titles[place])]:
                if len({self.titles[place].whole for place in found}) > 1:
                    return None
                return found[0], "title and author"
        return None

    def editions(self, entry: Entry, place: int | None) -> set[int]:
        """Every book that may be, hold, be part of or come before the entry's. This errs towards too many."""
        titles, people = [Title.of(entry.title)], {person(entry.author)}
        if place is not None:
            titles, people = [*titles, self.titles[place], self.originals[place]], people | self.people[place]
        return {
            other
            for each in people
            for other in self.by_person.get(each, [])
            for title in titles
            for theirs in (self.titles[other], self.originals[other])
            if (place is not None and self.works[other] == self.works[place] != "")
            or title.overlaps(theirs)
            or title.follows(theirs)
            or (_shares_a_name(title, theirs) and not title.contradicts(theirs))
        } | ({place} if place is not None else set())


def _equal(one: Title, other: Title) -> bool:
    return one.whole.replace(" ", "") == other.whole.replace(" ", "") != ""


def _but_for_a_subtitle(one: Title, other: Title) -> bool:
    short, long = sorted((one, other), key=lambda title: len(title.whole))
    return short.whole == long.main != "" and not _OTHER_WORK.search(long.whole.removeprefix(long.main))


def _shares_a_name(one: Title, other: Title) -> bool:
    """Also "Dracula" and "Dracula and Other Stories", or "Animal Farm" and "Animal Farm / 1984"."""
    return _equal(one, other) or any(
        first.whole in second.parts for first, second in ((one, other), (other, one))
    )
