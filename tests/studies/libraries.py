"""A made-up library of three tastes, and one reader's export."""

import numpy as np
import pandas as pd

from skewlab.base.params import Data

TOPICS = ["dragon sword quest", "murder clue detective", "garden recipe kitchen"]
BOOKS = 150
DATA = Data(path="", loader="books")
MARKUP = "<b>=1+1</b>"


def write_library(folder):
    generator, book = np.random.default_rng(0), np.arange(BOOKS)
    folder.mkdir(exist_ok=True)
    author = book % 3 + book // 6 * 3
    titles = [f"Tale {each}" for each in book[:-1]] + [MARKUP]
    catalogue = {"book_id": book + 1, "goodreads_book_id": book + 500, "title": titles}
    catalogue |= {
        "authors": [f"A. Writer{each}" for each in author],
        "description": [TOPICS[each % 3] for each in book],
    }
    pd.DataFrame(catalogue | {"isbn": ["306406152"] + [""] * (BOOKS - 1)}).to_csv(
        folder / "books.csv", index=False
    )
    gender = np.array(["male", "male", "female", "male", ""])[author // 3 % 5]
    known = pd.DataFrame({"name": catalogue["authors"], "Gender": gender, "source": "made up"})
    known.drop_duplicates().to_csv(folder / "authors.csv", index=False)
    ratings = []
    for reader in range(300):
        chance = np.where(book % 3 == reader % 3, 20, 1) * np.where(gender == "female", 0.4, 1)
        for each in generator.choice(BOOKS, 25, replace=False, p=chance / chance.sum()):
            ratings.append((f"r{reader}", each + 1, generator.integers(1, 3) + 3 * (each % 3 == reader % 3)))
    pd.DataFrame(ratings, columns=["user_id", "book_id", "rating"]).to_csv(
        folder / "ratings.csv", index=False
    )
    return folder


def export(path, sep=","):
    """A reader of the first taste, who has also read Tale 33 without rating it, and wants to read Tale 36."""
    rows = [
        (each + 500, f"Tale {each}", f"A. Writer{each // 6 * 3}", 5, "read")
        for each in (0, 3, 6, 9, 18, 21, 24)
    ]
    rows += [
        (9, "Tale 33 (Deluxe Edition)", "Writer15, Ann", 0, "read"),
        (536, "Tale 36", "A. Writer18", 0, "to-read"),
    ]
    rows += [(501, MARKUP + " elsewhere", "Some One", 4, "read")]
    pd.DataFrame(rows, columns=["Book Id", "Title", "Author", "My Rating", "Exclusive Shelf"]).to_csv(
        path, sep=sep, index=False
    )
    return path
