"""The table as CSV, Markdown and LaTeX, and its scalars for `dvc metrics`."""

import io
import re
from collections.abc import Iterable
from typing import Any

from skewlab.base.spreadsheet import write_csv
from skewlab.report.words import Row, metric_name, number

HEADLINE = ("macro_f1", "balanced_accuracy", "accuracy", "score")
OF_RANKINGS = ("ndcg_10", "recall_10", "rmse", "coverage", "under_read_share")
SCALARS = (
    *HEADLINE,
    *OF_RANKINGS,
    "weighted_f1",
    "mcc",
    "g_mean",
    "roc_auc",
    "pr_auc",
    "calibration_error",
    "validation",
)
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}


def as_csv(table: list[Row]) -> str:
    def cell(value: Any) -> Any:
        return str(value).lower() if isinstance(value, bool) else value

    text = io.StringIO()
    write_csv(text, table[0], ([cell(value) for value in row.values()] for row in table))
    return text.getvalue()


def from_csv(rows: Iterable[dict[str, str]]) -> list[Row]:
    """The columns of `table.csv` that `readable` shows, typed again."""
    scores = (*HEADLINE, *OF_RANKINGS, "score_low", "score_high")
    return [
        row
        | {name: float(row[name]) if row[name] else None for name in scores if name in row}
        | {name: row[name] == "true" for name in ("recommended", "optimistic")}
        for row in rows
    ]


def as_metrics(table: list[Row]) -> dict[str, Any]:
    def scalars(row: Row, names: tuple[str, ...]) -> dict[str, float]:
        return {name: row[name] for name in names if row.get(name) is not None}

    saved: dict[str, Any] = {}
    for row in table:
        if row["status"] == "ok":
            test_set = saved.setdefault(row["test_set"], {})
            test_set.setdefault(row["experiment"], {})[row["strategy"]] = scalars(
                row, (*HEADLINE[:2], *OF_RANKINGS[:2])
            )
            if row["recommended"]:
                name = "recommended" if row["track"] == "main" else f"recommended_{row['track']}"
                test_set[name] = scalars(row, SCALARS)
    return saved


def readable(table: list[Row], classes: list[str]) -> tuple[list[str], list[list[str]]]:
    """A header and rows for people: the objective with its interval, and the recall of `classes`."""
    objective = table[0]["objective"]
    others = [name for name in (*HEADLINE[:3], *OF_RANKINGS) if name != objective and name in table[0]]
    leading = ["test_set"] * (len({row["test_set"] for row in table}) > 1) + ["experiment", "strategy"]
    header = [name.replace("_", " ") for name in leading] + [f"{metric_name(objective)} (95%)"]
    header += [*map(metric_name, others), *(f"recall {name}" for name in classes), "against none"]
    body = []
    for row in table:
        cells = [row[name] for name in leading]
        cells[0] += " (optimistic)" * row["optimistic"]
        cells[-1] += " *" * row["recommended"]
        if row["status"] == "ok":
            cells.append(f"{number(row['score'])} ({number(row['score_low'])}-{number(row['score_high'])})")
            cells += [number(row[name]) for name in (*others, *(f"recall_{name}" for name in classes))]
            cells.append(row["versus_none"] or "")
        else:
            cells += [row["status"], *[""] * (len(others) + len(classes)), row["reason"]]
        body.append(cells)
    return header, body


def plain_table(header: list[str], body: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in (header, *body))


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_table(header: list[str], body: list[list[str]]) -> str:
    lines = [
        [*map(markdown_text, header)],
        ["---"] * len(header),
        *([*map(markdown_text, row)] for row in body),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def as_markdown(table: list[Row], classes: list[str], caption: str) -> str:
    return f"{markdown_text(caption)}\n\n{markdown_table(*readable(table, classes))}"


def as_latex(table: list[Row], classes: list[str], caption: str) -> str:
    def text(cell: str) -> str:
        return re.sub(
            r"[\\~^<>|&%$#_{}]", lambda found: _TEX.get(found[0], "\\" + found[0]), " ".join(cell.split())
        )

    header, body = readable(table, classes)
    head, *lines = (" & ".join(map(text, row)) + r" \\" for row in (header, *body))
    start = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", rf"\caption{{{text(caption)}}}"]
    start += [rf"\begin{{tabular}}{{{'l' * len(header)}}}", r"\toprule", head, r"\midrule"]
    return "\n".join([*start, *lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])
