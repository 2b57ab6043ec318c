"""A key for cached work that changes when the code or the pinned libraries behind it do."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def code_fingerprint(*patterns: str) -> str:
    """`patterns` are globs within the package."""
    paths = sorted(path for pattern in ("pins/results.txt", *patterns) for path in PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
