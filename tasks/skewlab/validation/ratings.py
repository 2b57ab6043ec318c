"""A ranking study's starter suite, and its tables after the split."""

from typing import Any

import pandas as pd

from skewlab.data.plan import Split
from skewlab.validation.suites import expectation

MIN_RATINGS = 100
MIN_BOOKS = 20


def ratings_suite(name: str, ratings: int) -> dict[str, Any]:
    between, rows = "column_values_to_be_between", "table_row_count_to_be_between"
    few = (
        "There are too few {}. Check that the file is complete, and that the two files share their book ids."
    )
    expectations = [
        expectation(rows, few.format("ratings"), min_value=max(MIN_RATINGS, ratings // 2)),
        expectation(rows, few.format("books"), "catalogue", min_value=MIN_BOOKS),
        expectation(
            between, "Ratings are 1 to 5 stars. Rescale them.", column="rating", min_value=1, max_value=5
        ),
        expectation(
            "column_max_to_be_between",
            "No book has 4 or 5 stars, so none is relevant. Rescale the ratings to 1 to 5.",
            column="rating",
            min_value=4,
        ),
        expectation(
            "column_value_lengths_to_be_between",
            "A book has no title.",
            "catalogue",
            column="title",
            min_value=1,
        ),
        expectation(between, "A reader lies in two folds.", "groups", column="parts", max_value=1),
        expectation(
            between,
            "A fold has too few readers with five ratings or more. Add ratings, or lower `split.folds`.",
            "coverage",
            column="readers",
            min_value=2,
        ),
    ]
    return {"name": name, "expectations": expectations}


def tables_of_readers(rows: pd.DataFrame, split: Split) -> dict[str, pd.DataFrame]:
    parts = pd.DataFrame({"reader": rows["reader"], "part": split.part}).drop_duplicates()
    held = sorted({fold.held for round_ in split.rounds for fold in (round_.test, *round_.checks)})
    coverage = parts["part"].value_counts().reindex(held, fill_value=0).rename("readers").reset_index()
    return {
        "groups": parts.groupby("reader").size().rename("parts").reset_index(drop=True).to_frame(),
        "coverage": coverage,
    }
