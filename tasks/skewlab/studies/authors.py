"""Books by author: Project Gutenberg's by their ids, or the user's own folder of `author/book.txt`."""

import sys
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.base.processes import run_all
from skewlab.data.books import BOILERPLATE, Cutting, texts_under
from skewlab.data.downloads import fetch, mirrored
from skewlab.data.duplicates import plain_text
from skewlab.data.images import images_under
from skewlab.data.read import column_name, read_table, read_text
from skewlab.data.rows import merge_labels
from skewlab.studies.base import Loaded, Loader, source

CATALOGUE = {
    "Arthur Conan Doyle": (108, 139, 2852),
    "Baroness Orczy": (60, 2785, 10556),
    "Booth Tarkington": (402, 980, 1098),
    "D. H. Lawrence": (217, 4520, 9497),
    "Edgar Rice Burroughs": (62, 78, 123),
    "Frank Norris": (165, 401, 14712),
    "G. K. Chesterton": (223, 1695, 20058),
    "George Borrow": (415, 422, 452),
    "George MacDonald": (225, 325, 708),
    "Harriet Beecher Stowe": (203, 12354, 31522),
    "Henry James": (179, 209, 211),
    "Jack London": (215, 1074, 1164),
    "John Fox Jr.": (2059, 5122, 18318),
    "Joseph Conrad": (219, 451, 974),
    "L. Frank Baum": (54, 55, 520),
    "L. M. Montgomery": (45, 51, 316),
    "Mark Twain": (70, 74, 1837),
    "Nathaniel Hawthorne": (33, 77, 976),
    "Richard Harding Davis": (403, 411, 6015),
    "Richard Jefferies": (2317, 6981, 13944),
    "Samuel Smiles": (404, 2541, 14418),
    "Sherwood Anderson": (416, 7048, 7443),
    "Stephen Crane": (73, 447, 2364),
    "Thomas Hardy": (143, 224, 2662),
    "W. E. B. Du Bois": (408, 15265, 15359),
    "W. Somerset Maugham": (222, 14257, 16517),
}
SAME_WORK = 0.3  # the share of its rows that a book has in common with a longer edition of itself
Book = tuple[str, str, Path]  # author, name and file


class AuthorBooks(Cutting, Loader):
    """`data.path` is a folder of authors, a table of `id` and `author`, or this file for `CATALOGUE`."""

    expectations: ClassVar[tuple[dict[str, Any], ...]] = (
        {
            "type": "expect_column_values_to_not_match_regex",
            "kwargs": {"column": "text", "regex": BOILERPLATE},
            "meta": {
                "table": "rows",
                "notes": "A producer's note or a heading is left. Take it out of the book.",
            },
        },
    )
    reads_own_data: ClassVar[bool] = True

    # Project Gutenberg's main site is for people only.
    url: str = "https://aleph.pglaf.org/cache/epub"
    per_author: PositiveInt | None = None  # rows; all of them by default
    run: int = Field(20, ge=1)  # `per_author` draws runs of this many rows, so that passages stay whole

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        return len(texts_under(folder)) > len(images_under(folder))

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        books = _in_folder(path) if path.is_dir() else self._downloaded(_catalogue(path), cache)
        cut = run_all(lambda book: self.cut(read_text(book[2])), books, "Cleaning books")
        tables = [
            pd.DataFrame({"text": rows, "author": author, "book": name}, dtype="str")
            for (author, name, _), rows in zip(books, cut, strict=True)
        ]
        table, notes = _without_repeats(pd.concat(tables, ignore_index=True))
        notes += [
            f"{name} holds no prose." for (_, name, _), rows in zip(books, cut, strict=True) if not rows
        ]
        table = table.assign(author=merge_labels(table["author"])[0]).set_axis(range(1, len(table) + 1))
        counts = table.groupby("author")["book"].nunique()
        if (counts > 1).sum() < 2:
            raise SkewlabError(
                "Testing on unseen books takes two authors or more with two different books each. Add books."
            )
        if alone := counts.index[counts < 2].tolist():
            notes.append("An author with one book cannot be tested on another, and is set aside.")
        print(*notes, sep="\n", file=sys.stderr)
        origin = {
            "sources": [
                source(file, len(rows)) | {"name": name}
                for (_, name, file), rows in zip(books, cut, strict=True)
            ],
            "credit": ""
            if path.is_dir()
            else "Books from Project Gutenberg, in the public domain in the USA.",
            "notes": notes,
            "cutting": self.model_dump(include=set(Cutting.model_fields)),
        }
        return Loaded(self._sampled(table), origin, alone)

    def _downloaded(self, catalogue: list[tuple[str, int]], cache: Path) -> list[Book]:
        return [
            (
                author,
                f"pg{number}",
                fetch(f"gutenberg/pg{number}.txt", f"{self.url}/{number}/pg{number}.txt", cache),
            )
            for author, number in sorted(set(catalogue))
        ]

    def _sampled(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each book gives runs in turn, in the order of a hash of their first row."""
        if not self.per_author:
            return table
        books = table.groupby("book")
        first = table.groupby(["book", books.cumcount() // self.run])["text"].transform("first")
        turn = pd.util.hash_pandas_object(first, index=False).groupby(table["book"]).rank(method="dense")
        drawn = table.iloc[np.argsort(turn.to_numpy(), kind="stable")]
        return drawn.groupby("author").head(self.per_author).sort_index()


def _in_folder(folder: Path) -> list[Book]:
    files = {file.relative_to(folder): file for file in texts_under(folder)}
    if not files or any(len(name.parts) < 2 for name in files):
        raise SkewlabError(
            f"{folder} must hold a folder of .txt books for each author, and no book beside them."
        )
    return [(name.parts[0], name.as_posix(), file) for name, file in files.items()]


def _catalogue(path: Path) -> list[tuple[str, int]]:
    if (file := mirrored("gutenberg/catalog.csv") if path.suffix == ".py" else path) is None:
        return [(author, number) for author, numbers in CATALOGUE.items() for number in numbers]
    table = read_table(file, ["id", "author"]).rename(columns=column_name)
    numbers = table["id"].str.extract(r"^\s*(?:pg|#)?(\d{1,7})(?:[.,]0+)?\s*$")[0]
    if len(bad := table.index[numbers.isna() | (table["author"].str.strip() == "")]):
        raise SkewlabError(f"{file.name}, line {bad[0]}: give a book's Gutenberg number and its author.")
    if table.empty:
        raise SkewlabError(f"{file.name} lists no book. Add rows of `id` and `author`.")
    return list(zip(merge_labels(table["author"])[0], numbers.astype(int), strict=True))


def _without_repeats(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One edition of each work, and then no row that occurs twice, since it could lie on both sides."""
    plain, sizes = plain_text(table["text"]), table["book"].map(table["book"].value_counts())
    longest_first = np.argsort(-sizes.to_numpy(), kind="stable")
    first_in = table["book"].iloc[longest_first].groupby(plain).transform("first")
    shared = (first_in.sort_index() != table["book"]).groupby(table["book"]).mean()
    copies = shared.index[shared > SAME_WORK]
    kept = ~table["book"].isin(copies)
    repeated = plain[kept].duplicated(keep=False)
    notes = [f"{name} repeats another book, and is left out." for name in copies]
    return table[kept][~repeated], [
        *notes,
        f"{repeated.sum():,} rows that occur more than once are left out.",
    ]
