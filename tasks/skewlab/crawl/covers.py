"""Cover images: fetched, checked, and kept under the hash of their bytes."""

import hashlib
import io
import re
from collections import Counter
from pathlib import Path
from urllib.parse import urljoin

from PIL import Image

from skewlab.crawl.engine import Crawl
from skewlab.crawl.parsers.markup import Parsed
from skewlab.crawl.problems import BadCover

SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "GIF": ".gif", "WEBP": ".webp"}
PLACEHOLDER = re.compile(r"/nophoto/|no-cover")
MAX_PIXELS = 25_000_000
MIN_SIDE = 16
MAX_BOOKS_A_COVER = 4  # editions share a cover; more books than this share a placeholder


def check_cover(body: bytes) -> str:
    """The file suffix for a usable cover."""
    try:
        with Image.open(io.BytesIO(body), formats=["JPEG", "PNG", "GIF", "WEBP"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise BadCover("enormous")
            image.load()
            if min(image.size) < MIN_SIDE or image.convert("RGB").getcolors(maxcolors=1):
                raise BadCover("a placeholder")
            return SUFFIXES[str(image.format)]
    except Image.DecompressionBombError:
        raise BadCover("enormous") from None
    except (OSError, ValueError, SyntaxError):
        raise BadCover("truncated or not an image") from None


def fetch_covers(crawl: Crawl, site_url: str, folder: Path) -> None:
    """Put the covers of the books found so far under `folder`, and name them in the records."""

    def keep(body: bytes) -> Parsed:
        name = f"covers/{hashlib.sha256(body).hexdigest()[:20]}{check_cover(body)}"
        (folder / name).write_bytes(body)
        return Parsed("cover", [], {"file": name})

    def fetch(book: tuple[str, str]) -> str | None:
        url = urljoin(site_url, book[1])
        if PLACEHOLDER.search(url):
            crawl.tally.skip("cover", url, BadCover("a placeholder"))
            return None
        page = crawl.want(url, "cover", keep)
        return page.links["file"] if page else None

    (folder / "covers").mkdir(exist_ok=True)
    # A row of a listing has only a thumbnail; `work_id` shows that the book's own page was read.
    books = [
        (b["id"], b["cover_url"]) for b in crawl.records.merged("book") if b["cover_url"] and b["work_id"]
    ]
    names = list(crawl.each(fetch, books))
    users = Counter(names)
    for (book_id, url), name in zip(books, names, strict=True):
        if name and users[name] > MAX_BOOKS_A_COVER:
            crawl.tally.skip("cover", url, BadCover("a placeholder shared by many books"))
        elif name:
            crawl.records.add([{"kind": "book", "id": book_id, "cover": name}], "cover")
