"""A study's starter suite, and the tables that its expectations are checked against.

An expectation's `meta.table` names its table: `rows` (the default), `classes`, `numeric` and `catalogue` are
checked before the split, `groups` and `coverage` after it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skewlab.data.plan import Split
from skewlab.data.rows import Profile

TABLES = ("rows", "classes", "numeric", "catalogue", "groups", "coverage")
MIN_ROWS = 20
MIN_CLASS_ROWS = 3  # one each to train, validate and test on


def expectation(kind: str, why: str, table: str = "rows", **kwargs: Any) -> dict[str, Any]:
    return {"type": f"expect_{kind}", "kwargs": kwargs, "meta": {"table": table, "notes": why}}


def starter_suite(
    name: str,
    rows: pd.DataFrame | None = None,
    profile: Profile | None = None,
    own: Sequence[dict[str, Any]] = (),
) -> dict[str, Any]:
    """Limits that any study must meet, and, given today's rows, limits that catch a bad update of them.

    `own` are the expectations that come with a built-in study.
    """
    between = "column_values_to_be_between"
    floor = MIN_ROWS if rows is None else max(MIN_ROWS, len(rows) // 2)
    expectations = [
        expectation(
            "table_row_count_to_be_between",
            "There are too few labelled rows. Check that the file is complete.",
            min_value=floor,
        ),
        expectation(
            "table_row_count_to_be_between",
            "A study needs two classes or more. Check the label column.",
            "classes",
            min_value=2,
        ),
        expectation(
            between,
            "A class is too small to train, validate and test on. Add rows, or list it under `data.set_aside`.",
            "classes",
            column="rows",
            min_value=MIN_CLASS_ROWS,
        ),
        *(_as_today(rows, profile) if rows is not None and profile and len(profile.classes) > 1 else []),
        *own,
        expectation(
            between,
            "Copies or rows of one group lie in different folds. Put each group in one fold.",
            "groups",
            column="parts",
            max_value=1,
        ),
        expectation(
            between,
            "A class is missing from the training or test rows. Copies and groupmates stay together, so it "
            "needs more separate rows, or a place under `data.set_aside`. If texts follow a template, raise "
            "`split.similarity`.",
            "coverage",
            column="rows",
            min_value=1,
        ),
    ]
    return {"name": name, "expectations": expectations}


def _as_today(rows: pd.DataFrame, profile: Profile) -> list[dict[str, Any]]:
    expectations = [
        expectation(
            "table_columns_to_match_set",
            "A column is gone, or now looks like an id or the label. Restore it, or take it off this list.",
            column_set=["label", *profile.inputs],
            exact_match=False,
        ),
        expectation(
            "column_values_to_be_in_set",
            "A label is new. Correct it, or add it to this list.",
            column="label",
            value_set=profile.classes,
        ),
        expectation(
            "column_proportion_of_unique_values_to_be_between",
            "Far more rows are duplicates than before. Check whether rows were appended twice.",
            column="content",
            min_value=float(f"{0.6 * rows['content'].nunique() / len(rows):.2g}"),
        ),
    ]
    if numbers := [name for name in profile.table_columns if profile.inputs[name].kind.name != "category"]:
        why = "A column of numbers or dates now holds words. Correct them, or take it off this list."
        expectations.append(
            expectation(
                "column_distinct_values_to_contain_set", why, "numeric", column="column", value_set=numbers
            )
        )
    if "text" in rows:
        expectations.append(
            expectation(
                "column_value_lengths_to_be_between",
                "Many texts are empty. Check the text column.",
                column="text",
                min_value=1,
                mostly=round(0.9 * float((rows["text"] != "").mean()), 2),
            )
        )
    return expectations


def tables_before_split(rows: pd.DataFrame, profile: Profile) -> dict[str, pd.DataFrame]:
    counts = rows.groupby("label").agg(rows=("line", "size"), first_line=("line", "min")).reset_index()
    numeric = [name for name in profile.table_columns if profile.inputs[name].kind.name != "category"]
    return {"rows": rows, "classes": counts, "numeric": pd.DataFrame({"column": numeric}, dtype="str")}


def tables_after_split(rows: pd.DataFrame, profile: Profile, split: Split) -> dict[str, pd.DataFrame]:
    used = rows[["line", "label"]].assign(group=split.group, part=split.part)[split.part >= 0]
    rounds = [round_ for round_ in split.rounds if not round_.is_loose]
    # Parts that one fit predicts are on one side.
    first = {round_.test.train: round_.test.held for round_ in reversed(rounds)}
    sides = used.replace({"part": {round_.test.held: first[round_.test.train] for round_ in rounds}})
    groups = sides.groupby("group").agg(
        parts=("part", "nunique"), rows=("line", "size"), first_line=("line", "min")
    )
    counts = used.groupby(["part", "label"]).size().unstack(fill_value=0).reindex(columns=profile.classes)

    def count(parts: Any) -> pd.Series:
        return counts[np.isin(counts.index, list(parts))].sum().astype(int)

    fits = {fold.train for round_ in rounds for fold in (round_.test, *round_.checks)}
    sides = {"the smallest training set": pd.concat(map(count, fits), axis=1).min(axis=1)}
    sides["test"] = count(round_.test.held for round_ in split.rounds if round_.test_set == "test")
    coverage = pd.concat(sides, names=["side", "label"]).rename("rows").reset_index()
    return {"groups": groups.reset_index(drop=True), "coverage": coverage}
