"""Pages that someone saved from a browser."""

import gzip
import os
import zlib
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.crawl.parsers.goodreads import parse_goodreads
from skewlab.crawl.parsers.markup import Parsed
from skewlab.crawl.parsers.naver import parse_naver
from skewlab.crawl.problems import Blocked, BlockedPage, PageProblem, ParseFailure, TooLarge
from skewlab.crawl.records import Records
from skewlab.crawl.tally import Tally

PARSERS = {"goodreads": parse_goodreads, "naver": parse_naver}
SUFFIXES = (".html", ".htm", ".html.gz", ".htm.gz")
MAX_BYTES = 50_000_000


def read_saved(site: str, folder: Path, records: Records, tally: Tally) -> None:
    """Add the records of every page under `folder`, which may also be a single page."""
    if not folder.exists():
        raise SkewlabError(f"{folder} does not exist. Give --pages the folder that holds the saved pages.")
    paths = [folder] if folder.is_file() else sorted(filter(_is_page, folder.rglob("*")))
    if not paths:
        raise SkewlabError(f"No .html or .html.gz file in {folder}. Save pages as HTML, not MHTML or PDF.")
    for path in paths:
        name = path.relative_to(folder if folder.is_dir() else folder.parent)
        # Archives from other systems unpack to names that are not valid text.
        label = os.fsencode(name.as_posix()).decode(errors="replace")
        try:
            page = _parse(site, path)
        except PageProblem as problem:
            # "Save complete page" puts frames in NAME_files: the old site's reviews, but also adverts.
            if not name.parent.name.endswith("_files"):
                tally.skip("saved", label, problem)
        else:
            records.add(page.records, page.kind, label)
            tally.count("saved", f"read as {page.kind}")
    if not tally.read:
        why = "".join(f" ({reason})" for (_, reason), _ in tally.skipped.most_common(1))
        raise SkewlabError(f"Nothing in {folder} could be read as a {site} page{why}.")


def _is_page(path: Path) -> bool:
    # macOS leaves a ._NAME beside each file on foreign disks.
    return path.name.lower().endswith(SUFFIXES) and not path.name.startswith("._") and path.is_file()


def _parse(site: str, path: Path) -> Parsed:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            body = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ParseFailure("a broken gzip file") from None
    if len(body) > MAX_BYTES:
        raise TooLarge(f"over {MAX_BYTES // 10**6} MB")
    try:
        return PARSERS[site](body)
    except Blocked as gate:
        raise BlockedPage(gate.sign) from None
