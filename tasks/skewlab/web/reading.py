"""One row, read as `read_inputs` reads a table, at a cost that does not grow with each column."""

from collections import defaultdict

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.data.rows import Column
from skewlab.data.values import Kind, convert

LARGEST = 1e30  # scaled, anything more overflows a model's 32-bit floats


def read_row(given: dict[str, str], columns: dict[str, Column]) -> pd.DataFrame:
    """Values of one kind are converted together, as if they were one column."""
    batches: dict[tuple[Kind, str], list[str]] = defaultdict(list)
    for name, column in columns.items():
        # A number with a comma could change how its neighbours' decimal marks are read.
        alone = column.kind.name == "number" and (column.kind.decimal == "," or "," in given.get(name, ""))
        batches[column.kind, name * alone].append(name)
    parts = []
    for (kind, _), names in batches.items():
        written = pd.Series([given.get(name, "") for name in names], dtype="str")
        values = _converted(written, kind, [columns[name].source for name in names])
        parts.append(pd.DataFrame(values.to_numpy()[None], columns=names, dtype=values.dtype))
    return parts[0] if len(parts) == 1 else pd.concat(parts, axis=1)


def _converted(written: pd.Series, kind: Kind, sources: list[str]) -> pd.Series:
    try:
        values = convert(written, kind)
    except SkewlabError as error:
        # The message begins "Line N, column ...:", and here a line is a column.
        place, _, problem = str(error).partition(": ")
        raise SkewlabError(f"Column {sources[int(place.split()[1].rstrip(','))]!r}: {problem}") from None
    if kind.name == "number" and (large := abs(values.to_numpy()) > LARGEST).any():
        raise SkewlabError(f"Column {sources[large.argmax()]!r}: that number is too large. Check it.")
    return values
