"""Reading snapshots. Studies depend on this file, so it imports no crawling code.

`snapshots/<source>/` holds numbered folders that never change. Each has everything known at its
time, so the highest number is all that a study needs.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, sha256

FORMAT = 1
MANIFEST = "manifest.json"

Record = dict[str, Any]


@dataclass(frozen=True)
class Snapshot:
    path: Path
    manifest: dict[str, Any]
    records: dict[str, list[Record]]  # by table: books, reviews and authors, or movies and reviews
    covers: dict[str, Path]  # by book id, for the books that have a usable one


def read_snapshot(folder: Path) -> Snapshot:
    """The current snapshot in `folder`, which is `snapshots/<source>`."""
    path = current(folder)
    if path is None:
        command = folder.name.replace("-practice", " --practice")
        raise SkewlabError(f"No snapshot in {folder}. Run `skewlab crawl {command}`, or `dvc pull`.")
    manifest = read_manifest(path)
    records = {table: list(read_table(path, table)) for table in manifest["tables"]}
    covers = {book["id"]: path / book["cover"] for book in records.get("books", []) if book["cover"]}
    for cover in covers.values():
        _check(cover, cover.stem)
    return Snapshot(path, manifest, records, covers)


def current(folder: Path) -> Path | None:
    numbered = [path for path in folder.glob("*") if path.name.isdecimal() and path.is_dir()]
    return max(numbered, key=lambda path: int(path.name), default=None)


def read_manifest(path: Path) -> dict[str, Any]:
    """The manifest of one snapshot, once its tables are known to be as they were published."""
    try:
        manifest = read_json(path / MANIFEST)
        if manifest["format"] != FORMAT:
            raise SkewlabError(
                f"{path} has format {manifest['format']}, and this skewlab reads format {FORMAT}. "
                "Use the version that made it."
            )
        for table, entry in manifest["tables"].items():
            _check(path / f"{table}.jsonl", entry["sha256"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise _damaged(path / MANIFEST) from None
    return manifest


def read_table(path: Path, table: str) -> Iterator[Record]:
    with (path / f"{table}.jsonl").open("rb") as lines:
        yield from map(json.loads, lines)


def _check(path: Path, digest: str) -> None:
    if not path.is_file() or not sha256(path).startswith(digest):
        raise _damaged(path)


def _damaged(path: Path) -> SkewlabError:
    return SkewlabError(f"{path} is missing or was edited. Restore the snapshot with `dvc checkout --force`.")
