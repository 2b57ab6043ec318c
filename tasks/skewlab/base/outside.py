"""What a stage reads outside the workspace, where DVC does not look: the mirror, files, optional libraries.

A stage leaves a stamp of each on this machine, and is run again when one has changed or appeared.
One that has gone changes nothing, so a workspace can be used away from its sources.
"""

import hashlib
import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from skewlab.base.files import read_json, write_json

Kind = Literal["mirror", "path", "module", "program"]
_stamps: dict[str, str] = {}


def watch(kind: Kind, name: str | Path) -> None:
    """Call this before reading, in the stage's own process, and also for what turns out to be missing."""
    if (key := f"{kind}:{name}") not in _stamps:
        _stamps[key] = _stamp(key)


def stamps_file(root: Path, stage: str) -> Path:
    return root / ".skewlab" / "outside" / f"{stage}.json"


def save(root: Path, stage: str) -> None:
    if (path := stamps_file(root, stage)).exists() or _stamps:
        write_json(path, _stamps)


def has_changed(root: Path, stage: str) -> bool:
    stamps = read_json(path) if (path := stamps_file(root, stage)).exists() else {}
    return any(_stamp(key) not in ("", stamp) for key, stamp in stamps.items())


def _stamp(key: str) -> str:
    """Empty for what is missing."""
    kind, _, name = key.partition(":")
    if kind in ("module", "program"):
        return "installed" if (find_spec if kind == "module" else shutil.which)(name) else ""
    if kind == "mirror" and not os.environ.get("SKEWLAB_MIRROR"):
        return ""
    path = Path(os.environ["SKEWLAB_MIRROR"] if kind == "mirror" else "", name)
    files = [
        (file.relative_to(path).as_posix(), status.st_size, status.st_mtime_ns)
        for file in sorted([path, *path.rglob("*")])
        if file.is_file() and (status := file.stat())
    ]
    return hashlib.sha256(repr(files).encode()).hexdigest() if files else ""
