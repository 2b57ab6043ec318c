"""Great Expectations checks that a snapshot's tables must pass before it is published."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from skewlab.base.validating import frames_source
from skewlab.crawl.problems import CrawlStopped
from skewlab.crawl.snapshot import read_table

ROWS_AT_ONCE = 20_000
DATE = r"^\d{4}-\d\d-\d\d$"


def validate_tables(site: str, path: Path, rows: dict[str, int]) -> int:
    """Raise unless every table under `path` meets its expectations; return how many there are."""
    whole = frames_source().add_dataframe_asset("table").add_batch_definition("whole")
    import great_expectations as gx

    checked = 0
    for table, expectations in _expectations(gx.expectations, site).items():
        if not rows[table]:
            # Row checks pass on no rows, so the table that the site is crawled for is checked here.
            if table == {"goodreads": "books", "naver": "reviews"}[site]:
                raise CrawlStopped(f"No {table} were found, so nothing was published.")
            continue
        suite = gx.ExpectationSuite(name=table, expectations=expectations)
        for frame in _frames(path, table, {expectation.column for expectation in expectations}):
            outcome = whole.get_batch({"dataframe": frame}).validate(suite)
            if failures := [_describe(result) for result in outcome.results if not result.success]:
                raise CrawlStopped(
                    f"The {table} failed validation, so nothing was published: {'; '.join(failures)}. "
                    "The site's layout may have changed."
                )
        checked += len(expectations)
    return checked


def _expectations(gxe: Any, site: str) -> dict[str, list[Any]]:
    def table(required: list[str], *others: Any) -> list[Any]:
        present = [gxe.ExpectColumnValuesToNotBeNull(column=column) for column in ["id", *required]]
        return [gxe.ExpectColumnValuesToBeUnique(column="id"), *present, *others]

    def reviews(about: str, best: int) -> list[Any]:
        return table(
            [about],
            gxe.ExpectColumnValuesToBeInSet(column="rating", value_set=list(range(best + 1))),
            gxe.ExpectColumnValuesToMatchRegex(column="date", regex=DATE),
            # A rating may come without words, but most do not.
            gxe.ExpectColumnValuesToNotBeNull(column="text", mostly=0.5),
        )

    if site == "naver":
        return {"movies": table(["title"]), "reviews": reviews("movie_id", 10)}
    books = table(["title"], gxe.ExpectColumnValuesToMatchRegex(column="id", regex=r"^\d+$"))
    return {"books": books, "reviews": reviews("book_id", 5), "authors": table(["name"])}


def _frames(path: Path, table: str, columns: set[str]) -> Iterator[Any]:
    import pandas as pd

    # The checks need only the start of a text, which keeps a large crawl's frames small.
    rows = (
        {name: value[:40] if isinstance(value := record[name], str) else value for name in columns}
        for record in read_table(path, table)
    )
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        yield pd.DataFrame(batch, dtype=object)


def _describe(result: Any) -> str:
    check = result.expectation_config
    count = result.result.get("unexpected_count", "some")
    return f"{count} value(s) of {check.kwargs['column']} break {check.type}"
