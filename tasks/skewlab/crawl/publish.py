"""Turning a complete crawl into the next snapshot, in one rename."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skewlab.base.files import remove, write_json
from skewlab.crawl import snapshot
from skewlab.crawl.records import Records, json_line
from skewlab.crawl.validate import validate_tables


@dataclass(frozen=True)
class Published:
    path: Path
    manifest: dict[str, Any]
    new: bool


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A folder beside `folder`, never in it: studies depend on all that `folder` holds."""
    draft = folder.with_name(f".{folder.name}.partial")
    remove(draft)  # left by a kill
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        remove(draft)


def publish(
    site: str, records: Records, draft: Path, folder: Path, notes: dict[str, Any], keep_earlier: bool = True
) -> Published:
    """`draft` already holds the new covers. `notes` go into the manifest, but make nothing new."""
    earlier = snapshot.current(folder)
    before = snapshot.read_manifest(earlier) if earlier else {}
    if earlier and keep_earlier:
        # Sites show a window (Naver the last 300 reviews), so snapshots add up.
        for table in before["tables"]:
            records.add(snapshot.read_table(earlier, table), "earlier")
    tables = {f"{kind}s": _write_table(records, kind, draft / f"{kind}s.jsonl") for kind in records.fields}
    if earlier and tables == before["tables"]:
        return Published(earlier, before, new=False)

    checks = validate_tables(site, draft, {table: entry["rows"] for table, entry in tables.items()})
    covers = _gather_covers(draft, earlier) if "books" in tables else 0
    manifest = {"format": snapshot.FORMAT, "source": folder.name, "site": site, **notes}
    manifest |= {"tables": tables, "covers": covers, "expectations_met": checks}
    write_json(draft / snapshot.MANIFEST, manifest)
    folder.mkdir(exist_ok=True)
    return Published(
        draft.rename(folder / f"{int(earlier.name) + 1 if earlier else 1:04}"), manifest, new=True
    )


def _write_table(records: Records, kind: str, path: Path) -> dict[str, Any]:
    rows = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for record in records.merged(kind):
            file.write(json_line(record))
            rows += 1
    return {"rows": rows, "sha256": snapshot.sha256(path)}


def _gather_covers(draft: Path, earlier: Path | None) -> int:
    """Leave in `draft` exactly the covers that its books name, and count those books."""
    names = [book["cover"] for book in snapshot.read_table(draft, "books") if book["cover"]]
    wanted = {draft / name for name in names}
    (draft / "covers").mkdir(exist_ok=True)
    for unused in set((draft / "covers").iterdir()) - wanted:
        unused.unlink()
    for cover in wanted:
        if earlier and not cover.exists():
            shutil.copyfile(earlier / "covers" / cover.name, cover)
    return len(names)
