"""Running a suite on a study's tables."""

from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.registry import list_registered_expectation_implementations

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.validating import frames_source
from skewlab.validation.suites import TABLES

EXAMPLES = 10


@dataclass
class Failure:
    why: str
    found: str
    rows: pd.DataFrame  # the first offending rows, if the expectation is about single rows

    def __str__(self) -> str:
        lines = [f"- {self.why}", f"  {self.found}"]
        if len(self.rows):
            lines += [
                "    " + line for line in self.rows.to_string(index=False, max_colwidth=50).splitlines()
            ]
        return "\n".join(lines)


@dataclass
class Outcome:
    results: dict[str, Any]  # Great Expectations' result for each table
    failures: list[Failure]

    @property
    def checked(self) -> int:
        return sum(len(result.results) for result in self.results.values())


def check(suite: Any, tables: dict[str, pd.DataFrame]) -> Outcome:
    """Run those expectations of `suite` that are about one of `tables`."""
    source, expectations = frames_source(), _expectations(suite)
    outcome = Outcome({}, [])
    for name, table in tables.items():
        if chosen := [each for each in expectations if (each.meta or {}).get("table", "rows") == name]:
            definition = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
            result = definition.get_batch({"dataframe": table}).validate(gx.ExpectationSuite(name, chosen))
            outcome.results[name] = result
            outcome.failures += [_failure(each, table) for each in result.results if not each.success]
    return outcome


def _expectations(suite: Any) -> list[Any]:
    entries = suite.get("expectations") if isinstance(suite, dict) else None
    if not isinstance(entries, list) or not entries:
        raise SkewlabError("The suite needs a list of `expectations`, each with a `type` and `kwargs`.")
    expectations, known = [], list_registered_expectation_implementations()
    for number, entry in enumerate(entries, 1):
        try:
            if entry["type"] not in known:
                raise unknown("type", entry["type"], known)
            if (table := entry.get("meta", {}).get("table", "rows")) not in TABLES:
                raise unknown("table", table, TABLES)
            expectations.append(ExpectationConfiguration(**entry).to_domain_obj())
        except Exception as error:  # the library has no one class for a badly written expectation
            raise SkewlabError(f"Expectation {number} is not valid: {' '.join(str(error).split())}") from None
    return expectations


def _failure(result: Any, table: pd.DataFrame) -> Failure:
    config, found = result.expectation_config, result.result
    settings = ", ".join(f"{key}={value}" for key, value in config.kwargs.items() if key != "batch_id")
    if "unexpected_count" in found:
        seen = f"{found['unexpected_count']:,} of {found['element_count']:,} rows fail"
    elif "observed_value" in found:
        seen = f"found {str(found['observed_value'])[:200]}"
    else:
        problems = [info for info in result.exception_info.values() if hasattr(info, "get")]
        seen = "it could not run: " + " ".join(info.get("exception_message", "") for info in problems[:1])
    offending = table.loc[(found.get("partial_unexpected_index_list") or [])[:EXAMPLES]]
    if "line" in offending:
        shown = dict.fromkeys(["line", config.kwargs.get("column", "label"), "label", "text"])
        offending = offending.filter(list(shown)).sort_values("line")
    why = (config.meta or {}).get("notes") or "An expectation is not met."
    return Failure(str(why), f"{config.type}({settings[:200]}): {seen}", offending)
