"""What sourced tables say of each book's first author. Nothing is guessed."""

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.data.editions import bare
from skewlab.data.rows import merge_labels

KEYS = ("author_id", "name", "source")
UNKNOWN = ("unknown", "n/a", "na", "?", "-")


def attributes_of(catalogue: pd.DataFrame, tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A row per book and a column per attribute, with "" for unknown. An earlier table outranks a later one."""
    found = pd.DataFrame(index=catalogue.index)
    for table in tables:
        names = [name for name in table.columns if name not in KEYS and not name.startswith("unnamed ")]
        if names:
            found = found.combine_first(_joined(catalogue, table, names))
    found = found.dropna(axis=1, how="all").fillna("").astype("str")
    return pd.DataFrame(
        {name: merge_labels(found[name])[0] for name in sorted(found.columns)}, catalogue.index
    )


def _joined(catalogue: pd.DataFrame, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if not {"author_id", "name"} & set(table.columns):
        raise SkewlabError("The table of authors needs a column `author_id` (on Goodreads) or `name`.")
    values = table[names].apply(lambda column: column.mask(column.str.lower().isin(["", *UNKNOWN])))
    if len(unsourced := table.index[(table["source"] == "") & values.notna().any(axis=1)]):
        raise SkewlabError(
            f"The table of authors has no source in line {unsourced[0]}. Say where it is from."
        )
    keys = table.reindex(columns=KEYS[:2], fill_value="")
    ids = keys["author_id"].str.replace(r"[.,]0+$", "", regex=True)
    by_id = _agreed(values, ids).reindex(catalogue["author_id"])
    # A name stands in only where one side has no id, since two authors can share it.
    named, wanted = keys["name"].map(bare), catalogue["author"].map(bare)
    by_name = _agreed(values, named.where(ids == "", "")).reindex(wanted)
    without_id = _agreed(values, named).reindex(wanted.where(catalogue["author_id"] == "", ""))
    first, *rest = (each.set_axis(catalogue.index) for each in (by_id, by_name, without_id))
    return first.fillna(rest[0]).fillna(rest[1])


def _agreed(values: pd.DataFrame, key: pd.Series) -> pd.DataFrame:
    """By key. Where its rows disagree, the value is unknown."""
    groups = values[key != ""].groupby(key)
    return groups.first().where(groups.nunique() == 1)
