"""`skewlab crawl`: options, the workspace and DVC around `skewlab.crawl`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from skewlab.base.errors import SkewlabError

if TYPE_CHECKING:
    from skewlab.crawl.settings import CrawlSettings
    from skewlab.crawl.tally import Tally

Many = list[str] | None
Block = dict[str, Any]

STARTS = {"goodreads": ("lists", "shelves", "genres", "authors", "books"), "naver": ("titles", "codes")}


def crawl(
    site: Annotated[Literal["goodreads", "naver"], Argument()],
    practice: Annotated[bool, Option("--practice", help="Crawl the synthetic practice site.")] = False,
    pages: Annotated[Path | None, Option(help="Read the pages saved in this folder, not the site.")] = None,
    out: Annotated[Path | None, Option(help="With --pages: write JSON lines here, not a snapshot.")] = None,
    lists: Annotated[Many, Option("--list", help="Goodreads list, e.g. 1.Best_Books_Ever.")] = None,
    shelves: Annotated[Many, Option("--shelf", help="Goodreads shelf, e.g. sad.")] = None,
    genres: Annotated[Many, Option("--genre", help="Goodreads genre, e.g. horror.")] = None,
    authors: Annotated[Many, Option("--author", help="Goodreads author id.")] = None,
    books: Annotated[Many, Option("--book", help="Goodreads book id.")] = None,
    max_books: Annotated[int | None, Option(help="Most book pages to read.")] = None,
    covers: Annotated[bool | None, Option(help="Fetch covers. Off by default with --pages.")] = None,
    author_pages: Annotated[bool | None, Option(help="Read the page of each book's authors.")] = None,
    titles: Annotated[Many, Option("--title", help="Film title to look up on Naver.")] = None,
    codes: Annotated[Many, Option("--code", help="Naver movie code.")] = None,
    tabs: Annotated[Many, Option("--tab", help="Naver review tab: audience or netizen.")] = None,
    order: Annotated[str | None, Option(help="Naver review order: newest or sympathyScore.")] = None,
    spoilers: Annotated[bool | None, Option(help="Include Naver reviews marked as spoilers.")] = None,
    browser: Annotated[bool | None, Option(help="Scroll Naver's widget in headless Chromium.")] = None,
    max_pages: Annotated[int | None, Option(help="Most pages of one list or review tab.")] = None,
    rate: Annotated[float | None, Option(help="Most requests a second to one host.")] = None,
    refresh_days: Annotated[float | None, Option(help="Reuse book pages and covers this long.")] = None,
    min_yield: Annotated[float | None, Option(help="Share of pages that must be readable.")] = None,
    offline: Annotated[bool, Option("--offline", help="Parse the stored pages again; fetch none.")] = False,
    replace: Annotated[bool, Option("--replace", help="Do not carry earlier records over.")] = False,
    unchanged_status: Annotated[int, Option(min=0, max=255, help="Exit status if nothing is new.")] = 0,
) -> None:
    """Make a snapshot of Goodreads or Naver under snapshots/.

    Options override the crawl: block of params.yaml. Those that name a list, shelf, genre, author,
    book, title, code or tab can be repeated.
    """
    plans: dict[str, Block] = {
        "goodreads": {
            "lists": lists,
            "shelves": shelves,
            "genres": genres,
            "authors": authors,
            "books": books,
        }
        | {"max_books": max_books, "covers": covers, "author_pages": author_pages},
        "naver": {"titles": titles, "codes": codes, "tabs": tabs}
        | {"order": order, "spoilers": spoilers, "browser": browser},
    }
    plan = _given(plans.pop(site) | {"max_pages": max_pages})
    for other, options in plans.items():
        if misplaced := _given(options):
            raise SkewlabError(f"The option for {next(iter(misplaced))} belongs to `skewlab crawl {other}`.")
    if practice and (pages or offline):
        raise SkewlabError("--practice crawls its own site afresh, so it takes no --pages or --offline.")
    if any(start in plan for start in STARTS[site]):
        if pages:
            raise SkewlabError("--pages reads every page in the folder. Drop the options that name others.")
        plan = dict.fromkeys(STARTS[site], ()) | plan  # naming one shelf means that shelf alone
    if out:
        _export(site, pages, out)
        return
    if pages and site == "goodreads":
        plan.setdefault("covers", False)
    overrides = _given({"rate": rate, "refresh_days": refresh_days, "min_yield": min_yield}) | {site: plan}
    if not _snapshot(site, overrides, practice, pages=pages, offline=offline, keep_earlier=not replace):
        raise Exit(unchanged_status)


def _given(options: Block) -> Block:
    return {name: value for name, value in options.items() if value is not None}


def _export(site: str, pages: Path | None, out: Path) -> None:
    from skewlab.crawl.run import export_saved

    if pages is None:
        raise SkewlabError("--out writes the records of saved pages. Add --pages DIR, or drop --out.")
    if out.is_dir() or out.suffix.lower() in (".html", ".htm", ".gz"):
        raise SkewlabError(f"{out} is not a name for records. Give --out a file such as records.jsonl.")
    with _watching() as tally:
        counts = export_saved(site, pages, out, tally)
    print(f"Wrote {out} ({', '.join(f'{kind}s: {count:,}' for kind, count in counts.items())}).")


def _snapshot(site: str, overrides: Block, practice: bool, **how: Any) -> bool:
    """Crawl, publish and hand the result to DVC. True if that made a new snapshot."""
    from skewlab.base.settings import read_yaml
    from skewlab.crawl.practice.server import PracticeServer
    from skewlab.crawl.practice.site import PracticeSite
    from skewlab.crawl.run import Job, make_snapshot, only_crawl_of
    from skewlab.workspace import Workspace
    from skewlab.workspace.pipeline import track

    workspace = Workspace.find()
    source = f"{site}-practice" if practice else site
    folder, state = Path("snapshots", source), workspace.cache / "crawl" / source
    block = (read_yaml(workspace.root / "params.yaml") or {}).get("crawl") or {}
    settings = _settings(block, {}, "params.yaml: crawl")
    pointer = folder.with_suffix(".dvc")
    if not practice and (workspace.root / pointer).exists() and not (workspace.root / folder).exists():
        raise SkewlabError(f"{folder} is not checked out. Run `dvc pull {pointer}`, or delete that file.")
    # A scheduler's timeout then closes the browser and removes the draft, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with ExitStack() as stack:
        stack.enter_context(only_crawl_of(source, state.parent))
        if practice:
            server = stack.enter_context(PracticeServer(PracticeSite()))
            state = Path(stack.enter_context(TemporaryDirectory()))
            # Nothing else from params.yaml, so that every workspace gets the same practice snapshot.
            block = server.site.settings(server.url) | settings.model_dump(
                include={"chromium", "chromedriver"}
            )
        job = Job(site, _settings(block, overrides, "options"), state, synthetic=practice, **how)
        with _watching() as tally:
            published = make_snapshot(job, workspace.root / folder, tally)
        # Also when nothing is new: the last run may have been killed between publishing and this.
        track(workspace, folder.as_posix())
    tables = ", ".join(f"{table}: {entry['rows']:,}" for table, entry in published.manifest["tables"].items())
    news = "Published" if published.new else "Nothing new since"
    print(f"{news} {folder / published.path.name} ({tables}).{' The data is synthetic.' if practice else ''}")
    return published.new


def _settings(block: Block, overrides: Block, where: str) -> "CrawlSettings":
    from skewlab.crawl.settings import CrawlSettings

    for name, value in overrides.items():
        block = block | {name: block.get(name, {}) | value if isinstance(value, dict) else value}
    return CrawlSettings.parse(block, where)


@contextmanager
def _watching() -> Iterator["Tally"]:
    """Show progress while pages are read, and the summary afterwards, however it ends."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    from skewlab.crawl.tally import Tally

    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.completed:,.0f} pages, now: {task.description}", TimeElapsedColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = progress.add_task("robots.txt", total=None)

    def on_page(kind: str) -> None:
        progress.update(task, advance=1, description=kind)
        # A scheduler's log is no terminal, and a crawl there can take hours.
        if not console.is_terminal and (done := int(progress.tasks[0].completed)) % 500 == 0:
            print(f"{done:,} pages so far", file=sys.stderr, flush=True)

    tally = Tally(on_page)
    try:
        with progress:
            yield tally
    finally:
        for line in tally.lines():
            # File names may be beyond the terminal's encoding.
            print(
                line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding), flush=True
            )
