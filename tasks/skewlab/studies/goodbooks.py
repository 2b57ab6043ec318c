"""The files of goodbooks-10k, for every study that reads them."""

import html
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from skewlab.data.downloads import fetch, mirrored
from skewlab.studies.base import source

URL = "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/master"
CREDIT = "goodbooks-10k, by Zygmunt Zając (CC BY-SA 4.0). The shelves are those of Goodreads' readers."


@dataclass
class GoodbooksFiles:
    """Tables of strings, in which `key` is a book's id on Goodreads."""

    url: str
    cache: Path
    sources: list[dict[str, Any]] = field(default_factory=list)  # what has been read

    def read(self, name: str, kind: str = "str") -> pd.DataFrame:
        table = pd.read_csv(file := self._fetch(name), dtype=kind, na_filter=False)
        self.sources.append(source(file, len(table)))
        return table.rename(columns={"goodreads_book_id": "key"})

    def shelves(self) -> pd.DataFrame:
        """`key`, `tag_name` and `count`, the most used first."""
        tags = self.read("book_tags.csv").merge(self.read("tags.csv"), on="tag_id")
        return tags.astype({"count": int}).sort_values("count", ascending=False, kind="stable")

    def descriptions(self) -> pd.DataFrame:
        """By `key`: the `description` as plain text, and `author_ids` with bars between them."""
        if mirrored("goodbooks/descriptions.csv"):
            table = self.read("descriptions.csv")
        else:
            with zipfile.ZipFile(self._fetch("books_xml/books_xml.zip")) as archive:
                names = [name for name in archive.namelist() if re.fullmatch(r"(.*/)?\d+\.xml", name)]
                table = pd.DataFrame([_described(name, archive.read(name)) for name in names])
        table = table.drop_duplicates("key").set_index("key").reindex(columns=["description", "author_ids"])
        return table.fillna("").assign(description=table["description"].map(plain))

    def _fetch(self, name: str) -> Path:
        return fetch(f"goodbooks/{Path(name).name}", f"{self.url}/{name}", self.cache)


def _described(name: str, xml: bytes) -> dict[str, str]:
    root = ElementTree.fromstring(xml)
    authors = "|".join(each.text or "" for each in root.findall("book/authors/author/id"))
    return {
        "key": Path(name).stem,
        "description": root.findtext("book/description") or "",
        "author_ids": authors,
    }


def plain(marked_up: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", marked_up)).split())
