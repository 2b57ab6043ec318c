"""`check@STUDY`: the run fails here if a cell did, once the report that explains it exists."""

import csv
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, write_text
from skewlab.base.params import Params
from skewlab.base.status import FAILED
from skewlab.report.pages import render


def run(root: Path, params: Params, name: str) -> None:
    write_index(root, params)
    with (root / "reports" / name / "table.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["test_set"] == "test" and row["track"]]
    nothing_ran = not any(row["recommended"] == "true" for row in rows)
    if bad := [row for row in rows if row["status"] == FAILED or nothing_ran]:
        lines = [f"  {row['experiment']} with {row['strategy']}: {row['reason']}" for row in bad[:8]]
        headline = "No cell could run" if nothing_ran else f"{len(bad)} of {len(rows)} cells failed"
        advice = f"The report is reports/{name}/index.html. `skewlab run {name}` tries failed cells again."
        raise SkewlabError("\n".join([f"{headline} in {name}:", *lines, advice]))


def write_index(root: Path, params: Params) -> None:
    """The page that lists the studies. It is no stage's output, or each study would depend on all."""
    summaries = {name: root / "reports" / name / "summary.json" for name in params.studies}
    studies = {name: read_json(path) if path.exists() else None for name, path in summaries.items()}
    write_text(root / "reports" / "index.html", render("index.html", studies=studies))
