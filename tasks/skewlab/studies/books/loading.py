"""goodbooks-10k, with whatever the user's folder holds in place of its parts or beside them."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.crawl.wikidata import Wikidata
from skewlab.data.downloads import mirrored
from skewlab.data.editions import isbn13
from skewlab.data.read import column_name, read_table
from skewlab.data.values import Kind, convert, tidy
from skewlab.studies.base import Library, Loader, source
from skewlab.studies.books.attributes import attributes_of
from skewlab.studies.books.reviews import review_texts
from skewlab.studies.goodbooks import CREDIT, URL, GoodbooksFiles

RATINGS = ["user_id", "book_id", "rating"]
CATALOGUE = [
    "book_id",
    "key",
    "best_book_id",
    "work_id",
    "isbn",
    "isbn13",
    "title",
    "original_title",
    "authors",
]
CATALOGUE += ["author_ids", "description", "shelves"]
SHELVES_KEPT = 60


class Books(Loader):
    reads_own_data: ClassVar[bool] = True

    url: str = URL
    more_ratings: bool = True  # also train on the mirror's `ratings_kaggle`, whose readers are never tested
    wikidata: Wikidata | None = None

    def load(self, path: Path, data: Data, cache: Path) -> Library:
        if not path.is_dir():
            raise SkewlabError(
                f"{path.name} is not a folder. Give one with ratings.csv, books.csv or authors.csv."
            )
        files = GoodbooksFiles(self.url, cache)
        origin: dict[str, Any] = {"sources": files.sources, "notes": []}

        def own(stem: str, wanted: list[str], elsewhere: Path | None = None) -> pd.DataFrame | None:
            named = (file for file in sorted(path.iterdir()) if file.name.lower().split(".")[0] == stem)
            if not (
                file := next(
                    (file for file in named if ".json" not in file.name.lower() and file.suffix != ".dvc"),
                    elsewhere,
                )
            ):
                return None
            table = read_table(file, wanted).rename(columns=column_name)
            files.sources.append(source(file, len(table)))
            return table.apply(tidy)

        ratings, catalogue = own("ratings", RATINGS), own("books", ["book_id", "title", "authors"])
        if catalogue is None:
            origin["credit"] = CREDIT
        elif ratings is None:
            raise SkewlabError(
                f"{path.name} has books but no ratings. Add ratings.csv: {', '.join(RATINGS)}."
            )
        catalogue = _tidy_catalogue(_goodbooks(files) if catalogue is None else catalogue)
        catalogue["reviews"] = review_texts(path, catalogue, origin)
        parts = [files.read("ratings.csv", "int32") if ratings is None else _numbered(ratings)]
        if ratings is None and self.more_ratings and (file := mirrored("goodbooks/ratings_kaggle.csv.zip")):
            more = pd.read_csv(file, dtype="int32")
            files.sources.append(source(file, len(more)))
            parts.append(more[~more["user_id"].isin(parts[0]["user_id"])].assign(extra=True))
        known = own("authors", ["source"], None if self.wikidata else mirrored("authors/authors.csv"))
        tables = [] if known is None else [known]
        if self.wikidata:
            tables.append(
                pd.DataFrame(self.wikidata.statements(catalogue["author_id"].tolist(), cache), dtype="str")
            )
        rows = _rows(pd.concat([parts[0].assign(extra=False), *parts[1:]]), catalogue, origin["notes"])
        return Library(rows, origin, catalogue=catalogue, attributes=attributes_of(catalogue, tables))


def _goodbooks(files: GoodbooksFiles) -> pd.DataFrame:
    shelves = files.shelves().query("count > 0").groupby("key").head(SHELVES_KEPT)
    listed = (
        (shelves["tag_name"] + ":" + shelves["count"].astype("str")).groupby(shelves["key"]).agg(" ".join)
    )
    return files.read("books.csv").join(files.descriptions(), "key").join(listed.rename("shelves"), "key")


def _plain_ids(column: pd.Series) -> pd.Series:
    return column.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)


def _tidy_catalogue(table: pd.DataFrame) -> pd.DataFrame:
    table = (
        table.rename(columns={"goodreads_book_id": "key"}).reindex(columns=CATALOGUE).astype("str").fillna("")
    )
    for name in ("book_id", "key", "best_book_id", "work_id"):
        table[name] = _plain_ids(table[name])
    if len(twice := table["book_id"][table["book_id"].duplicated()]):
        raise SkewlabError(f"The catalogue has book_id {twice.iloc[0]!r} twice. Keep one of the rows.")
    ten, thirteen = table["isbn"].map(isbn13), table.pop("isbn13").map(isbn13)
    table = table.assign(
        isbn=ten.mask(ten == "", thirteen),
        author=table["authors"].str.replace(r",.*", "", regex=True),
        author_id=_plain_ids(table.pop("author_ids").str.replace(r"\|.*", "", regex=True)),
    )
    return table.sort_values("book_id", key=lambda ids: ids.str.zfill(20)).reset_index(drop=True)


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    decimal = "," if table["rating"].str.contains(",").any() else "."
    stars = convert(table["rating"], Kind("number", decimal))
    return table[RATINGS[:2]].apply(_plain_ids).assign(rating=stars)


def _rows(table: pd.DataFrame, catalogue: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Sorted, so that file order changes nothing. A pair that is rated twice gets the mean."""
    (readers, names), (books, ids) = pd.factorize(table["user_id"]), pd.factorize(table["book_id"])
    rows = pd.DataFrame(
        {
            "reader": pd.util.hash_array(np.array(names.astype("str"), object))[readers],
            "book": pd.Index(catalogue["book_id"]).get_indexer(ids.astype("str"))[books].astype(np.int32),
            "rating": table["rating"].to_numpy(np.float32),
            "line": table.index.to_numpy(np.int32),
            "extra": table["extra"].to_numpy(),
        }
    )
    left_out = {
        "without stars": rows["rating"].isna() | (rows["rating"] == 0),
        "without a reader": pd.Series((names.astype("str") == "")[readers]),
        "of books that the catalogue lacks": rows["book"] < 0,
    }
    notes += [f"Left out {mask.sum():,} ratings {why}." for why, mask in left_out.items() if mask.any()]
    rows = rows[~np.any(list(left_out.values()), axis=0)]
    pairs = rows.groupby(["reader", "book"], as_index=False)
    rows = pairs.agg(rating=("rating", "mean"), line=("line", "min"), extra=("extra", "first"))
    book_ids = pd.util.hash_array(np.array(catalogue["book_id"], object))[rows["book"]]
    return rows.assign(id=pd.util.hash_array(rows["reader"].to_numpy() + book_ids))
