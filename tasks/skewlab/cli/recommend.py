"""`skewlab recommend`."""

import sys
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skewlab.base.errors import SkewlabError
from skewlab.cli.studies import given, option

if TYPE_CHECKING:
    from skewlab.recommending.advice import Advice, Pick


def recommend(
    export: Annotated[Path, typer.Argument(help="A Goodreads library export.")],
    csv: Annotated[bool, typer.Option("--csv", help="Print only the list, as CSV.")] = False,
    attributes: Annotated[
        str, option("What to widen by, such as gender,country; all by default.", "A,B")
    ] = "",
    strength: Annotated[
        float | None, option("Of the boost, from 0 to 1; the study's by default.", "S")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="The length of the list.")] = 20,
    study: Annotated[str | None, option("Needed only where several studies rank books.", "NAME")] = None,
) -> None:
    """Recommend books that a reader will like, by authors unlike those that they have read."""
    from skewlab.base.params import Params
    from skewlab.base.spreadsheet import write_csv
    from skewlab.recommending.exports import read_export
    from skewlab.saved import load_adviser
    from skewlab.workspace import Workspace

    root, entries = Workspace.find().root, read_export(export)
    if study is None:
        if not (names := [name for name, each in Params.read(root).studies.items() if each.ranks]):
            raise SkewlabError(
                "No study here ranks books. Run `skewlab add books`, then `skewlab run books`."
            )
        if len(names) > 1:
            raise SkewlabError(f"Several studies rank books: {', '.join(names)}. Choose one with --study.")
        (study,) = names
    adviser = load_adviser(root, study)
    chosen = [name.strip().casefold() for name in attributes.split(",") if name.strip()]
    advice = adviser.advise(
        entries, adviser.boost.changed(given(attributes=chosen or None, strength=strength)), count
    )
    if csv:
        print(advice.matching, "Without --csv, the others are listed.", file=sys.stderr)
        header = ["title", "author", "genre", "unboosted_rank", "boost", "why"]
        write_csv(
            sys.stdout,
            ["rank", *header],
            [(rank, *astuple(pick)) for rank, pick in enumerate(advice.picks, 1)],
        )
    else:
        _show(advice)


def _show(advice: "Advice") -> None:
    from skewlab.report.tables import plain_table

    def named(pick: "Pick") -> str:
        title = " ".join(pick.title.split())
        return f"{title[:47] + '…' * (len(title) > 47)}, {pick.author}"

    print(advice.matching)
    if advice.unmatched:
        print(f"\nNot in the catalogue ({len(advice.unmatched):,})", *advice.unmatched, sep="\n  ")
    for attribute, shares in advice.breakdown.items():
        body = [
            [each.group, f"{each.read:,}", f"{each.share:.0%}"]
            + [
                "" if value is None else form.format(value)
                for value, form in ((each.target, "{:.0%}"), (each.boost, "{:.2f}"))
            ]
            for each in shares
        ]
        print(
            "\n" + plain_table([f"Your reading by {attribute}", "books", "share", "target", "boost"], body),
            end="",
        )
    for shelf in advice.shelves:
        body = [
            [named(before), named(after)] for before, after in zip(shelf.before, shelf.after, strict=False)
        ]
        print(f"\n{shelf.genre.capitalize()} ({shelf.read:,} read)")
        print(plain_table(["Before the boost", "After"], body), end="")
    print("\nYour list")
    for rank, pick in enumerate(advice.picks, 1):
        print(f"{rank:3}. {pick.title}, by {pick.author}\n     {pick.why[0].upper()}{pick.why[1:]}.")
