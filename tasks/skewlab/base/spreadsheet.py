"""CSV that a spreadsheet shows as written, without running any of it as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from skewlab.base.files import replacing

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?")


def as_text(value: object) -> object:
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) and len(value) > 1:
        return value if _NUMBER.fullmatch(value) else f"'{value}"
    return value


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(as_text, header))
    writer.writerows(map(as_text, row) for row in rows)


def write_frame(stream: TextIO, frame: "pd.DataFrame") -> None:
    """Floats, which are probabilities here, get six decimals."""
    columns = [
        column.astype(float).round(6) if column.dtype.kind == "f" else column for _, column in frame.items()
    ]
    write_csv(stream, frame.columns, zip(*(column.tolist() for column in columns), strict=True))


def write_rows(path: Path, rows: "pd.DataFrame") -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        write_frame(file, rows)
