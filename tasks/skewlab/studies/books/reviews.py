"""Review text for the catalogue's books, from a Goodreads snapshot or from McAuley's Amazon files."""

import json
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fsspec
import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.crawl.snapshot import current, read_manifest, read_table
from skewlab.data.editions import isbn13
from skewlab.studies.base import snapshot_origin, source
from skewlab.studies.goodbooks import plain

MOST = 20_000  # characters a book, which is plenty to tell its genre


def review_texts(folder: Path, catalogue: pd.DataFrame, origin: dict[str, Any]) -> list[str]:
    places = {
        (column, value): place
        for column in ("isbn", "key", "work_id")
        for place, value in enumerate(catalogue[column])
        if value
    }
    texts = [""] * len(catalogue)
    for keys, text in _reviews(folder, origin):
        place = next((places[key] for key in keys if key in places), None)
        if place is not None and text and len(texts[place]) < MOST:
            texts[place] += unicodedata.normalize("NFC", plain(str(text)))[:MOST] + "\n"
    if reviewed := sum(map(bool, texts)):
        origin["notes"].append(f"{reviewed:,} books have review text.")
    return texts


def _reviews(folder: Path, origin: dict[str, Any]) -> Iterator[tuple[list[tuple[str, str]], Any]]:
    if snapshot := current(folder / "goodreads"):
        origin["sources"] += snapshot_origin(snapshot, read_manifest(snapshot))["sources"]
        books = {
            book["id"]: [("work_id", book["work_id"]), ("isbn", isbn13(book["isbn13"] or book["isbn"] or ""))]
            for book in read_table(snapshot, "books")
        }
        for review in read_table(snapshot, "reviews"):
            yield [("key", review["book_id"]), *books.get(review["book_id"], [])], review["text"]
    for file in sorted(folder.glob("*.[jJ][sS][oO][nN]*")):
        line = 0
        try:  # a line at a time, since these files run to tens of gigabytes
            with file.open("rb") as raw:
                lines = fsspec.compression.compr[fsspec.utils.infer_compression(file.name)](raw, mode="rb")
                for line, written in enumerate(lines, 1):  # noqa: B007
                    if written.strip():
                        review = json.loads(written)
                        # A printed book's ASIN is its ISBN. The 2023 files renamed the text.
                        yield (
                            [("isbn", isbn13(review["asin"]))],
                            review.get("reviewText") or review.get("text"),
                        )
        except (ValueError, KeyError, TypeError, OSError, EOFError, zlib.error):
            raise SkewlabError(
                f"{file.name}, line {max(line, 1)}: this is not an Amazon review in JSON with an `asin`. "
                "Download the file again, or move it out of the folder."
            ) from None
        origin["sources"].append(source(file, line))
