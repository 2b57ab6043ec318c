"""`skewlab diff` and `skewlab audit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from skewlab.base.errors import SkewlabError, short_errors
from skewlab.cli.studies import given, option

TROUBLE = 2  # 1 is the answer "there is a regression" or "there is a leak"


def diff(
    old: Annotated[str, typer.Argument(metavar="[REV]", help="A git revision or DVC experiment.")] = "HEAD",
    new: Annotated[str, typer.Argument(metavar="[REV]", help="Another one.")] = "workspace",
    md: Annotated[bool, typer.Option("--md", help="Print Markdown, for a pull request.")] = False,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if a cell is worse, or now fails.")
    ] = False,
) -> None:
    """Show what changed between two revisions, and whether it is more than noise."""
    from skewlab.review.comparing import compare
    from skewlab.review.describing import describe
    from skewlab.workspace import Workspace
    from skewlab.workspace.reproducing import out_of_date
    from skewlab.workspace.revisions import WORKSPACE, Revision

    regressions = 0
    with short_errors(TROUBLE):
        workspace = Workspace.find()
        before, after = Revision(workspace, old), Revision(workspace, new)
        if not (studies := dict.fromkeys(after.studies + before.studies)):
            print(f"There is no study at {old} or at {new}.")
        stale = out_of_date(workspace, list(studies)) if new == WORKSPACE else set()
        for study in studies:
            was, now = before.version(study), after.version(study)
            if was is None or now is None:
                print(describe(study, f"No table at {old if was is None else new}", md))
                continue
            comparison = compare(was, now)
            if study in stale:
                if fail_on_regression:
                    raise SkewlabError(
                        f"The table of {study} is out of date. Run `skewlab run {study}` first."
                    )
                comparison.facts.insert(0, f"This table is out of date: run `skewlab run {study}`")
            print(describe(study, comparison, md))
            regressions += sum(change.is_regression for change in comparison.changes)
    if fail_on_regression and regressions:
        print(f"Regressions: {regressions}.", file=sys.stderr)
        raise typer.Exit(1)


def audit(
    train: Annotated[Path, typer.Argument(help="A table, or a folder of class folders.")],
    test: Path,
    label: Annotated[str | None, option("By default, a column called label.")] = None,
    text: Annotated[str | None, option("By default, the one column of prose.")] = None,
    image: Annotated[str | None, option("A column of image paths, relative to its table.")] = None,
    group: Annotated[str | None, option("Rows with one value here belong on one side.")] = None,
    drop: Annotated[list[str] | None, option("A column that is not trained on. May be repeated.")] = None,
    decimal: Annotated[str | None, option("The decimal mark, where the files leave it open.", "MARK")] = None,
) -> None:
    """Look for leakage in a split made elsewhere. Exits with 1 on a leak."""
    from skewlab.review.reading import read_audit

    with short_errors(TROUBLE):
        roles = given(label=label, text=text, image=image, group=group)
        findings = read_audit(train, test, roles, drop or [], decimal).findings()
    for finding in findings:
        verdict = "LEAK" if finding.verdict == "leak" else finding.verdict
        print(f"{verdict:6}{finding.check}: {finding.said}", *finding.examples, sep="\n        ")
    if any(finding.verdict == "leak" for finding in findings):
        raise typer.Exit(1)
