"""What the text in a column means: numbers, dates, categories or prose."""

import re
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from skewlab.base.errors import SkewlabError

MISSING = ["", "na", "n/a", "nan", "null", "none", "nil", "?", "-", "--", "–", "—", ".", "<na>", "nat"]
MISSING += ["#n/a", "#div/0!", "#value!", "#num!", "inf", "-inf", "infinity", "-infinity"]

_SPELLING = {
    ".": r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?%?",
    ",": r"[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?%?",
}
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b"
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = rf"(?:\d{{4}}[./-] ?\d\d?[./-] ?\d\d?|\d\d?[./-]\d\d?[./-]\d\d+|.{{0,16}}(?:{_MONTH})[a-z]*\W.{{0,6}}\d\d).{{0,24}}"


@dataclass(frozen=True)
class Kind:
    """How a column is read. It is kept with the model, so that new rows are read the same way."""

    name: Literal["number", "date", "category", "text", "image"]
    decimal: str = "."
    day_first: bool = False


def tidy(column: pd.Series) -> pd.Series:
    """Text in one Unicode form, with one kind of line break and no space at its ends."""
    plain = column.str.normalize("NFC").str.replace("\u00a0", " ").str.replace("\0", "")
    return plain.str.replace(r"\r\n?", "\n", regex=True).str.strip()


def as_category(column: pd.Series) -> pd.Series:
    """One spelling for values that differ only in case, width, spacing or a full stop, or as `1` and `1.0` do."""
    codes, values = pd.factorize(column)
    plain = (" ".join(value.casefold().split()) for value in tidy(values).str.normalize("NFKC"))
    spelt = [re.sub(r"^(-?\d+)[.,]0+$|^(.*\w)\.$", r"\1\2", value) for value in plain]
    return pd.Series(pd.array(spelt, "str")[codes], column.index, name=column.name)


def infer_kinds(
    frame: pd.DataFrame, decimal: str | None = None, day_first: bool | None = None
) -> dict[str, Kind]:
    """Each column's kind. A spelling that one column leaves open is settled by the others, or refused."""
    kinds: dict[str, Kind] = {}
    marks: dict[str, set[str]] = {}
    for name, column in frame.items():
        if fitting := _decimal_marks(column):
            marks[name] = fitting
        elif _looks_like_dates(column):
            kinds[name] = date_kind(column, day_first)
        else:
            _refuse_stray_words(column)
            sample = column[column != ""]
            prose = sample.str.count(r"\s+").mean() >= 3 and sample.nunique() > 0.2 * len(sample)
            kinds[name] = Kind("text" if prose else "category")
    settled = {mark for fitting in marks.values() if len(fitting) == 1 for mark in fitting}
    for name, fitting in marks.items():
        open_values = frame[name][frame[name].str.contains(",", regex=False)] if len(fitting) > 1 else []
        if len(fitting) > 1 and (decimal or len(settled) == 1):
            fitting = {decimal} if decimal else settled
        elif len(open_values):
            raise _bad(
                open_values,
                "could have a decimal comma or a thousands comma",
                "Give the decimal mark with --decimal",
            )
        kinds[name] = Kind("number", decimal="." if "." in fitting else ",")
    return {name: kinds[name] for name in frame.columns}


def convert(column: pd.Series, kind: Kind) -> pd.Series:
    if kind.name == "number":
        return _numbers(column, kind.decimal)
    if kind.name == "date":
        return _seconds(column, kind.day_first)
    if kind.name == "image":
        return column.str.strip()
    return as_category(column) if kind.name == "category" else tidy(column)


def _bad(values: pd.Series, problem: str, fix: str) -> SkewlabError:
    place = f"Line {values.index[0]}, column {values.name!r}"
    return SkewlabError(f"{place}: {values.iloc[0][:60]!r} {problem}. {fix}.")


def _present(column: pd.Series) -> pd.Series:
    lowered = column.str.strip().str.lower()
    return lowered[~lowered.isin(MISSING)]


def _plain(column: pd.Series) -> np.ndarray | None:
    """The column as floats, if it is written as a program would write it."""
    try:
        return pa.array(column.where(column != "")).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _bare(column: pd.Series) -> pd.Series:
    """Present values without currency signs or grouping spaces, and with a plain minus."""
    bare = (
        _present(column).str.normalize("NFKC").str.replace("[$€£¥₩'’ ]", "", regex=True).str.replace("−", "-")
    )
    return bare.str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace(r"^(.*\d)-$", r"-\1", regex=True)


def _decimal_marks(column: pd.Series) -> set[str]:
    """The decimal marks under which every value is a number."""
    if _plain(column) is not None and not column.head(1000).str.fullmatch(f"|{_SPELLING[',']}").all():
        return {"."}
    bare = _bare(column.drop_duplicates())
    return {mark for mark, spelling in _SPELLING.items() if bare.str.fullmatch(spelling).all()}


def _numbers(column: pd.Series, decimal: str) -> pd.Series:
    values = _plain(column) if decimal == "." else None
    if values is None:
        # Rows to predict may be spelt differently from the training rows.
        fitting = _decimal_marks(column)
        decimal = fitting.pop() if len(fitting) == 1 else decimal
        bare = _bare(column)
        if len(wrong := bare[~bare.str.fullmatch(_SPELLING[decimal])]):
            raise _bad(column[wrong.index], "is not a number", "Correct it, or leave the cell empty")
        digits = bare.str.replace("," if decimal == "." else ".", "").str.replace(",", ".").str.rstrip("%")
        scale = np.where(bare.str.endswith("%"), 100, 1)
        values = (digits.astype("float64") / scale).reindex(column.index).to_numpy()
    return pd.Series(np.where(np.isfinite(values), values + 0.0, np.nan), column.index, name=column.name)


def _refuse_stray_words(column: pd.Series) -> None:
    """A typo must not turn a measurement into hundreds of categories."""
    bare = _bare(column.drop_duplicates())
    rows = column[bare.index].map(column.value_counts())
    numeric = max(
        (bare.str.fullmatch(spelling) for spelling in _SPELLING.values()), key=lambda fits: rows[fits].sum()
    )
    if bare.nunique() > 12 and rows[numeric].sum() >= 0.9 * rows.sum():
        fix = "Correct it, or name the column with --categorical or --drop"
        raise _bad(column[bare.index[~numeric]], "is not a number like the rest", fix)


def _looks_like_dates(column: pd.Series) -> bool:
    sample = _present(column.drop_duplicates()).head(200)
    if not sample.str.fullmatch(_DATE).all():
        return False
    return bool(_parse_dates(sample, day_first=False).notna().all())


def date_kind(column: pd.Series, day_first: bool | None) -> Kind:
    """Which of day and month comes first is taken from the dates that can be read only one way."""
    values = _present(column.drop_duplicates())
    parts = values.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    day, month = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day and month:
        raise _bad(
            column[parts.index[parts[0] > 12]], "has its day first, and other dates do not", "Use one order"
        )
    unclear = parts.index[parts[0] != parts[1]]
    if day_first is None and not (day or month) and len(unclear):
        raise _bad(
            column[unclear], "could have its day or its month first", "Use --day-first or --month-first"
        )
    return Kind("date", day_first=bool(day or (day_first and not month)))


def _parse_dates(values: pd.Series, day_first: bool) -> pd.Series:
    dates = pd.to_datetime(values.str.upper(), format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    with warnings.catch_warnings(action="ignore"):
        rest = pd.to_datetime(
            values[dates.isna()], format="mixed", dayfirst=day_first, errors="coerce", utc=True
        )
    return dates.fillna(rest.dt.as_unit("us"))


def _seconds(column: pd.Series, day_first: bool) -> pd.Series:
    distinct = column.drop_duplicates()
    dates = _parse_dates(_present(distinct), day_first)
    if dates.isna().any():
        raise _bad(column[dates.index[dates.isna()]], "is not a date", "Write it as 2024-12-31")
    seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().reindex(distinct.index)
    return column.map(seconds.set_axis(distinct)).astype("float64")
