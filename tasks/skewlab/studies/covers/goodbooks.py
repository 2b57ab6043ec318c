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
            table = pd.read_csv(
                file := fetch(f"goodbooks/{name}", f"{self.url}/{name}", cache), dtype="str", na_filter=False
            )
            sources.append(source(file, len(table)))
            return table

        catalogue, tags = read("books.csv"), read("book_tags.csv").merge(read("tags.csv"), on="tag_id")
        tags = tags[tags["tag_name"].isin(list(self.emotion_of))].astype({"count": int})
        blurbs = (
            read("descriptions.csv").set_index("goodreads_book_id")["description"]
            if mirrored("goodbooks/descriptions.csv")
            else self._blurbs(cache)
        )
        books = {
            row.goodreads_book_id: Book(
                row.goodreads_book_id,
                row.title,
                row.authors.split(",")[0],
                blurbs.get(row.goodreads_book_id, ""),
            )
            for row in catalogue.itertuples()
        }
        ranked = tags.sort_values("count", ascending=False, kind="stable")
        for key, shelf, count in ranked[["goodreads_book_id", "tag_name", "count"]].itertuples(index=False):
            if key in books:
                books[key].shelves.setdefault(shelf, count)
        if folder := mirrored("covers/images"):
            covers = {file.stem: file for file in folder.glob("*.jpg")}
        else:
            wanted = {
                row.goodreads_book_id: row.image_url
                for row in catalogue.itertuples()
                if books[row.goodreads_book_id].shelves
            }
            print(
                f"Fetching up to {len(wanted):,} covers at {self.rate:g} a second. A rerun goes on from where it was.",
                file=sys.stderr,
            )
            covers = download_covers(wanted, cache / "downloads" / "covers", self.rate)
        for key, book in books.items():
            book.cover = covers.get(key)
        return self.labelled(list(books.values()), {"sources": sources, "credit": CREDIT})

    def _blurbs(self, cache: Path) -> dict[str, str]:
        blurbs = {}
        with zipfile.ZipFile(
            fetch("goodbooks/books_xml.zip", f"{self.url}/books_xml/books_xml.zip", cache)
        ) as archive:
            for name in archive.namelist():
                if re.fullmatch(r"(.*/)?\d+\.xml", name):
                    marked_up = ElementTree.fromstring(archive.read(name)).findtext("book/description") or ""
                    blurbs[Path(name).stem] = " ".join(
                        html.unescape(re.sub(r"<[^>]*>", " ", marked_up)).split()
                    )
        return blurbs
