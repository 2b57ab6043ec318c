"""A comparison as text for a terminal, or as Markdown for a pull request."""

from skewlab.report.tables import markdown_table, markdown_text, plain_table
from skewlab.report.words import metric_name, number
from skewlab.review.comparing import Change, Comparison


def describe(study: str, comparison: Comparison | str, markdown: bool) -> str:
    """A string in place of a comparison says why there is none."""
    facts, changes = (
        ([comparison], []) if isinstance(comparison, str) else (comparison.facts, comparison.changes)
    )
    moved = [change for change in changes if change.verdict != "same"]
    if same := sum(
        change.verdict == "same" and not change.cell.startswith("recommended") for change in changes
    ):
        facts = [*facts, f"{same} other cells predict as before" if moved else "No change in any cell"]
    lines = [f"### {markdown_text(study)}\n" if markdown else study]
    lines += [f"- {markdown_text(fact)}." if markdown else f"  {fact}." for fact in facts]
    if moved and not isinstance(comparison, str):
        header = [
            "cell",
            f"{metric_name(comparison.metric)} before",
            "after",
            "change (95%)",
            "verdict",
            "recall moved",
        ]
        lines += ["", (markdown_table if markdown else plain_table)(header, [*map(_row, moved)])]
    return "\n".join(lines).rstrip() + "\n"


def _row(change: Change) -> list[str]:
    difference = ""
    if change.interval and change.before is not None and change.after is not None:
        low, high = (number(bound, signed=True) for bound in change.interval)
        difference = f"{number(change.after - change.before, signed=True)} ({low} to {high})"
    cell = change.cell + f" on {change.test_set}" * (change.test_set != "test")
    return [
        cell,
        number(change.before),
        number(change.after),
        difference,
        change.verdict,
        ", ".join(change.classes),
    ]
