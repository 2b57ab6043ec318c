"""Write docs/results.md from the tables of workspaces: python benchmarks/results.py WORKSPACE...

A study that none of them has run keeps the section that the page has.
"""

import re
import sys
from pathlib import Path

import pandas as pd

from skewlab.base.files import read_json
from skewlab.report.tables import from_csv, markdown_table, markdown_text, readable

PAGE = Path(__file__).parents[1] / "docs/results.md"
STUDIES = ("covers", "reviews", "nsmc", "authors", "dialogues", "mvsa", "books")
START = """# Results

`python benchmarks/results.py WORKSPACE` writes this page from `reports/NAME/table.csv`.
Each table is rebuilt by `skewlab add NAME` and `skewlab run NAME`, with the data that the study's page names.
`*` marks the cell that validation rows chose in each track. Cells that did not apply are left out.
"""


def section(folder: Path) -> str:
    table = from_csv(pd.read_csv(folder / "table.csv", dtype="str", na_filter=False).to_dict("records"))
    table = [row for row in table if row["status"] != "not_applicable"]
    header, body = readable([row for row in table if row["test_set"] == "test"], [])
    for name in dict.fromkeys(row["test_set"] for row in table if row["test_set"] != "test"):
        rows = [row for row in table if row["test_set"] == name]
        header.insert(-1, name + " (optimistic)" * rows[0]["optimistic"])
        for line, row in zip(body, rows, strict=True):
            line.insert(-1, "" if row["score"] is None else f"{row['score']:.3f}")
    verdict = markdown_text(" ".join(read_json(folder / "summary.json")["verdict"]))
    return f"\n{verdict}\n\n{markdown_table(header, body)}"


sections = dict(
    re.findall(r"(?ms)^## (\w+)\n(.*?)(?=\n## |\Z)", PAGE.read_text("utf-8") if PAGE.exists() else "")
)
for root in sys.argv[1:]:
    folders = [Path(root, "reports", name) for name in STUDIES]
    sections |= {folder.name: section(folder) for folder in folders if (folder / "table.csv").exists()}
PAGE.write_text(
    START + "".join(f"\n## {name}\n{sections[name]}" for name in STUDIES if name in sections), "utf-8"
)
