"""Books from goodbooks-10k, with covers from the mirror or from the addresses that it lists."""

import sys
from pathlib import Path

import pandas as pd
from pydantic import Field

from skewlab.base.params import Data
from skewlab.crawl.download import download_covers
from skewlab.data.downloads import mirrored
from skewlab.studies.base import Loaded
from skewlab.studies.covers.labels import Book, Shelved
from skewlab.studies.goodbooks import CREDIT, URL, GoodbooksFiles


class Goodbooks(Shelved):
    url: str = URL
    rate: float = Field(1.0, gt=0)  # covers a second

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        files = GoodbooksFiles(self.url, cache)
        catalogue, tags, blurbs = (
            files.read("books.csv"),
            files.shelves(),
            files.descriptions()["description"],
        )
        books = {
            row.key: Book(row.key, row.title, row.authors.split(",")[0], blurbs.get(row.key, ""))
            for row in catalogue.itertuples()
        }
        tags = tags[tags["tag_name"].isin(list(self.emotion_of)) & tags["key"].isin(list(books))]
        for key, shelf, count in tags[["key", "tag_name", "count"]].itertuples(index=False):
            books[key].shelves.setdefault(shelf, count)
        covers = self._covers(catalogue[catalogue["key"].isin(tags["key"])].set_index("key"), cache)
        for key, book in books.items():
            book.cover = covers.get(key)
        return self.labelled(list(books.values()), {"sources": files.sources, "credit": CREDIT})

    def _covers(self, wanted: pd.DataFrame, cache: Path) -> dict[str, Path]:
        if folder := mirrored("covers/images"):
            return {file.stem: file for file in folder.glob("*.jpg")}
        print(
            f"Fetching up to {len(wanted):,} covers at {self.rate:g} a second. A rerun resumes.",
            file=sys.stderr,
        )
        return download_covers(wanted["image_url"].to_dict(), cache / "downloads" / "covers", self.rate)
