"""Books from goodbooks-10k, with covers from the mirror or from the addresses that it lists."""

import html
import re
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from pydantic import Field

from skewlab.base.params import Data
from skewlab.crawl.download import download_covers
from skewlab.studies.base import Loaded, source
from skewlab.studies.covers.labels import Book, Shelved
from skewlab.studies.downloads import fetch, mirrored

CREDIT = "goodbooks-10k, by Zygmunt Zając (CC BY-SA 4.0). The shelves are those of Goodreads' readers."


class Goodbooks(Shelved):
    url: str = "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/master"
    rate: float = Field(1.0, gt=0)  # covers a second

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        sources = []

        def read(name: str) -> pd.DataFrame:
            table = pd.read_csv(file := self._fetch(name, cache), dtype="str", na_filter=False)
            sources.append(source(file, len(table)))
            return table.rename(columns={"goodreads_book_id": "key"})

        catalogue, tags = read("books.csv"), read("book_tags.csv").merge(read("tags.csv"), on="tag_id")
        if mirrored("goodbooks/descriptions.csv"):
            blurbs = read("descriptions.csv").set_index("key")["description"].to_dict()
        else:
            blurbs = _blurbs(self._fetch("books_xml/books_xml.zip", cache))
        books = {
            row.key: Book(row.key, row.title, row.authors.split(",")[0], _plain(blurbs.get(row.key, "")))
            for row in catalogue.itertuples()
        }
        tags = tags[tags["tag_name"].isin(list(self.emotion_of)) & tags["key"].isin(list(books))]
        ranked = tags.astype({"count": int}).sort_values("count", ascending=False, kind="stable")
        for key, shelf, count in ranked[["key", "tag_name", "count"]].itertuples(index=False):
            books[key].shelves.setdefault(shelf, count)
        covers = self._covers(catalogue[catalogue["key"].isin(tags["key"])].set_index("key"), cache)
        for key, book in books.items():
            book.cover = covers.get(key)
        return self.labelled(list(books.values()), {"sources": sources, "credit": CREDIT})

    def _fetch(self, name: str, cache: Path) -> Path:
        return fetch(f"goodbooks/{Path(name).name}", f"{self.url}/{name}", cache)

    def _covers(self, wanted: pd.DataFrame, cache: Path) -> dict[str, Path]:
        if folder := mirrored("covers/images"):
            return {file.stem: file for file in folder.glob("*.jpg")}
        print(
            f"Fetching up to {len(wanted):,} covers at {self.rate:g} a second. A rerun resumes.",
            file=sys.stderr,
        )
        return download_covers(wanted["image_url"].to_dict(), cache / "downloads" / "covers", self.rate)


def _blurbs(path: Path) -> dict[str, str]:
    with zipfile.ZipFile(path) as archive:
        return {
            Path(name).stem: ElementTree.fromstring(archive.read(name)).findtext("book/description") or ""
            for name in archive.namelist()
            if re.fullmatch(r"(.*/)?\d+\.xml", name)
        }


def _plain(marked_up: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", marked_up)).split())
