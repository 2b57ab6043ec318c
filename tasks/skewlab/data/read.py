"""Tables as people save them, read as text. `values` decides what the text means."""

import csv
import io
import json
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from skewlab.base.errors import SkewlabError, unknown

MAX_BYTES = 2 * 1024**3
MAX_TEXT_BYTES = 50 * 1024**2
MAX_COLUMNS = 5000
HEADER_WITHIN = 50
BATCH = 500  # rows, which stay in the processor's cache and below the garbage collector's notice
ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]

Record = tuple[int, list[str]]  # a line number and its cells


def column_name(name: object) -> str:
    """A column's name however it was typed: without letter case or stray space."""
    return " ".join(unicodedata.normalize("NFC", str(name)).strip("\ufeff").casefold().split())


def read_table(path: Path, wanted: Sequence[str] = ()) -> pd.DataFrame:
    """Every cell as a string, indexed by line number. The header is the first row with the `wanted` names."""
    if not path.is_file():
        raise SkewlabError(f"{path} is not a file. Check the path.")
    kinds = {suffix.lower() for suffix in path.suffixes[-2:]}
    try:
        raw = _read_bytes(path, MAX_BYTES)
        if raw.startswith(b"PAR1") or ".parquet" in kinds:
            frame = as_strings(pq.read_table(pa.BufferReader(raw)).to_pandas())
        elif kinds & {".xlsx", ".xlsm", ".xls", ".ods"}:
            frame = _read_workbook(raw, wanted)
        elif kinds & {".jsonl", ".ndjson", ".json"}:
            frame = _read_json_lines(_decode(raw))
        else:
            frame = _read_delimited(_decode(raw), wanted)
        require_columns(frame.columns, wanted)
    except SkewlabError as error:
        raise SkewlabError(f"{path.name}: {error}") from None
    except (
        OSError,
        EOFError,
        ValueError,
        RecursionError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        raise SkewlabError(f"{path.name} cannot be read ({error}). Export it again.") from None
    return frame


def read_text(path: Path) -> str:
    """A plain text file, with line feeds for line ends."""
    if not path.is_file():
        raise SkewlabError(f"{path} is not a file. Check the path.")
    try:
        return re.sub(r"\r\n?", "\n", _decode(_read_bytes(path, MAX_TEXT_BYTES))).lstrip("\ufeff")
    except SkewlabError as error:
        raise SkewlabError(f"{path.name}: {error}") from None


def require_columns(columns: Iterable[object], wanted: Sequence[str]) -> None:
    names = [column_name(column) for column in columns]
    if len(names) > MAX_COLUMNS:
        raise SkewlabError(f"It has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
    for name, count in Counter(names).items():
        if count > 1:
            raise SkewlabError(f"{count} columns are called {name!r}. Rename or remove all but one.")
    for name in wanted:
        if column_name(name) not in names:
            raise unknown("column", column_name(name), names)


def as_strings(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed frame in the form that `read_table` gives."""
    return frame.astype("str").fillna("").rename(columns=str).set_axis(range(1, len(frame) + 1))


def _read_bytes(path: Path, limit: int) -> bytes:
    too_big = SkewlabError(f"It holds over {limit // 1024**2:,} MB, which is the limit. Take a sample.")
    if path.stat().st_size > limit:
        raise too_big
    compression = fsspec.utils.infer_compression(path.name)
    with path.open("rb") as file, fsspec.compression.compr[compression](file, mode="rb") as stream:
        raw = bytearray()
        while chunk := stream.read(1 << 24):
            raw += chunk
            if len(raw) > limit:
                raise too_big
    return bytes(raw)


def _decode(raw: bytes) -> str:
    # People's text is messy, so a high share of odd characters must not rule an encoding out.
    found = charset_normalizer.from_bytes(
        raw, cp_isolation=ENCODINGS, threshold=99, preemptive_behaviour=False
    )
    # What is valid UTF-8 is UTF-8. By its own ranking, the library would read é or − as Korean.
    match = min(found, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or str(match).count("\0") > len(raw) / 50:
        raise SkewlabError("It is not text in a known encoding. Save it in UTF-8.")
    return str(match)


def _read_delimited(text: str, wanted: Sequence[str]) -> pd.DataFrame:
    csv.field_size_limit(MAX_BYTES - 1)
    start = text[: 1 << 20]

    def fit(delimiter: str) -> tuple[int, float, int]:
        rows = [cells for _, cells in islice(_records(start, delimiter, strict=False), 2 * HEADER_WITHIN)]
        if not rows:
            return 0, 0, 0
        at = _header_row(rows, wanted)
        width = len(rows[at])
        even = sum(len(row) == width for row in rows[at:]) / len(rows[at:])
        return _matches(rows[at], wanted), even * (width > 1), width

    delimiter = max(",\t;|", key=fit)
    try:
        return _tabulate(_records(text, delimiter), wanted)
    except csv.Error as error:
        if delimiter == "\t":  # in tab-separated text, quotes are often just characters
            return _tabulate(_records(text, delimiter, quoting=csv.QUOTE_NONE), wanted)
        raise SkewlabError(f"{error} Close the quote, or double a quote that is part of the text.") from None


def _records(
    text: str, delimiter: str, strict: bool = True, quoting: int = csv.QUOTE_MINIMAL
) -> Iterator[Record]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(f"The row at line {line} has an unmatched quote.") from None


def _matches(row: Sequence[str], wanted: Sequence[str]) -> int:
    return len({column_name(name) for name in wanted} & {column_name(cell) for cell in row})


def _header_row(rows: Sequence[list[str]], wanted: Sequence[str]) -> int:
    """Titles and notes above a table are narrower than its header, and lack the wanted names."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    return max(
        range(min(len(rows), HEADER_WITHIN)),
        key=lambda at: (_matches(rows[at], wanted), filled[at] >= max(usual - 1, min(usual, 2)), -at),
    )


def _tabulate(records: Iterator[Record], wanted: Sequence[str]) -> pd.DataFrame:
    head = list(islice(records, 2 * HEADER_WITHIN))
    if not head:
        raise SkewlabError("It is empty. A table needs a header row with the column names.")
    at = _header_row([cells for _, cells in head], wanted)
    header = head[at][1]
    names = [cell.strip() or f"unnamed {place}" for place, cell in enumerate(header, 1)]
    require_columns(names, wanted)
    width = len(names)
    body = ((line, cells) for line, cells in chain(head[at + 1 :], records) if cells != header)
    chunks: list[list[pa.Array]] = [[] for _ in names]
    lines: list[int] = []
    while batch := list(islice(body, BATCH)):
        for line, cells in batch:
            if len(cells) != width:
                if any(map(str.strip, cells[width:])):
                    raise SkewlabError(
                        f"Line {line} has {len(cells)} cells, and the header has {width}. "
                        "Put quotes around a cell that holds the separator."
                    )
                cells[:] = (cells + [""] * width)[:width]
            lines.append(line)
        for chunk, column in zip(chunks, zip(*(cells for _, cells in batch), strict=True), strict=True):
            chunk.append(pa.array(column, pa.large_string()))
    table = pa.table(
        [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks], names=names
    ).combine_chunks()
    frame = table.to_pandas().set_axis(lines)
    padding = [name for name, cell in zip(names, header, strict=True) if not cell.strip()]
    return frame.drop(columns=[name for name in padding if not frame[name].str.strip().any()])


def _cell(value: object) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _read_workbook(raw: bytes, wanted: Sequence[str]) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(error) from None
    sheets = {}
    for name, grid in grids.items():
        rows = enumerate(([_cell(value) for value in row] for row in grid), 1)
        if records := [(line, cells) for line, cells in rows if any(map(str.strip, cells))]:
            sheets[name] = records
    fitting = [
        name
        for name, records in sheets.items()
        if any(_matches(cells, wanted) == _matches(wanted, wanted) for _, cells in records[:HEADER_WITHIN])
    ]
    if len(fitting) > 1:
        raise SkewlabError(
            f"Sheets {fitting[0]!r} and {fitting[1]!r} could both be the table. Save one alone."
        )
    longest_first = sorted(sheets, key=lambda name: -len(sheets[name]))
    return _tabulate(iter(sheets[(fitting or longest_first)[0]] if sheets else []), wanted)


def _read_json_lines(text: str) -> pd.DataFrame:
    """Or one JSON array, whose objects then count as lines."""
    records, is_array = {}, text.lstrip().startswith("[")
    for line, source in enumerate(
        map(json.dumps, json.loads(text)) if is_array else re.split(r"\r\n?|\n", text), 1
    ):
        if source.strip():
            try:
                records[line] = {key: _cell(value) for key, value in json.loads(source).items()}
            except (ValueError, AttributeError, RecursionError):
                raise SkewlabError(f"Line {line} is not a JSON object. Write one object a line.") from None
    if not records:
        raise SkewlabError("It is empty. Write one JSON object a line.")
    return as_strings(pd.DataFrame(list(records.values()))).set_axis(list(records))
