import io
import json
import subprocess
import sys
import time
from collections import Counter

import pytest
from PIL import Image

from skewlab.crawl.practice import goodreads_pages
from skewlab.crawl.practice.books import draw_cover
from skewlab.crawl.practice.site import Answer, PracticeSite
from skewlab.crawl.problems import Blocked, CrawlStopped

SHELL = Answer(goodreads_pages.next_data({}))


def png(size, colour=0):
    buffer = io.BytesIO()
    Image.new("1", size, colour).save(buffer, "PNG")
    return Answer(buffer.getvalue())


def test_the_snapshot_holds_what_the_site_does(bench):
    bench.crawl(goodreads={"author_pages": True})
    snapshot = bench.read()
    for book, record in zip(bench.site.books, snapshot.records["books"], strict=True):
        assert (record["id"], record["title"], record["blurb"]) == (str(book.id), book.title, book.blurb)
        assert record["authors"] == [{"id": str(book.author), "name": f"Practice Author {book.author}"}]
        assert record["shelves"] == {
            name: n for name, n in book.shelves.items() if name in ("funny", "scary")
        }
    covers = {int(book_id): path.read_bytes() for book_id, path in snapshot.covers.items()}
    assert covers == {book.id: draw_cover(0, book) for book in bench.site.books if book.look}
    reviews = Counter((review["rating"], review["text"]) for review in snapshot.records["reviews"])
    assert reviews == Counter(review for book in bench.site.books for review in book.reviews)
    authors = {int(author["id"]): author["birthplace"] for author in snapshot.records["authors"]}
    assert authors == {book.author: "Practice Town" for book in bench.site.books}
    assert not any(b"practice-reader" in content for content in bench.files().values())


def test_shelves_pages_are_read_only_with_permission(bench):
    bench.crawl()
    assert not bench.asked("/work")
    assert any("Disallow: /work" in line for line in bench.tally.lines())
    bench.crawl(permissions={"127.0.0.1": "our own site"})
    assert bench.read().records["books"][0]["shelves"] == {"to-read": 1001, **bench.site.books[0].shelves}


def test_every_start_gets_its_turn_within_the_budget(bench):
    bench.crawl(goodreads={"shelves": [], "genres": ["drama"], "books": [30], "max_books": 3})
    drama = next(book.id for book in bench.site.books if "Drama" in book.genres)
    assert set(bench.asked("/book/")) == {f"/book/show/{number}" for number in (30, 1, drama)}


def test_a_list_is_paged_and_a_shelf_that_ignores_paging_ends(bench):
    bench.server.site = PracticeSite(books=130)
    crowded = PracticeSite(books=2000).books
    bench.fail("/shelf/show/funny", Answer(goodreads_pages.shelf_page(crowded, "funny", 1)))
    bench.crawl(goodreads={"covers": False}, min_yield=0)
    ids = [book["id"] for book in bench.read().records["books"]]
    assert len(ids) == len(set(ids)) and set(map(str, range(1, 131))) < set(ids)
    assert len(bench.asked("/list/")) == len(bench.asked("/shelf/show/funny")) == 2


def test_a_recrawl_asks_only_for_listings_and_new_books(bench):
    bench.crawl()
    before = bench.files()
    assert not bench.crawl().new
    assert bench.files() == before
    assert bench.tally.read["list", "unchanged"] == 1 and not bench.asked("/book/") + bench.asked("/covers/")

    bench.site.books.append(PracticeSite(books=31).books[-1])
    assert bench.crawl().path.name == "0002"
    assert bench.asked("/book/") == ["/book/show/31"]
    assert bench.files().items() > before.items()

    bench.crawl(refresh_days=0)
    assert bench.tally.read["book", "unchanged"] == 31


def test_offline_replays_the_store_and_refuses_half_a_crawl(bench):
    first = bench.crawl().manifest
    again = bench.crawl(job={"offline": True, "keep_earlier": False})
    assert not again.new and bench.tally.skipped_by_reason() == first["skipped"]
    with pytest.raises(CrawlStopped, match="without --offline"):
        bench.crawl(job={"offline": True}, goodreads={"books": [99]})
    assert not bench.asked()


def test_an_unavailable_page_holds_the_snapshot_back_until_it_returns(bench, other):
    bench.fail("/book/show/7$", "short", times=2)
    with pytest.raises(CrawlStopped, match="Run again"):
        bench.crawl()
    assert not bench.files()
    bench.crawl()
    assert sorted(bench.asked()) == ["/book/show/7", "/covers/7.jpg", "/robots.txt"]
    other.crawl()
    assert bench.files() == other.files()


def test_a_page_that_fails_in_two_runs_is_given_up_and_reported(bench):
    bench.fail("/book/show/7$", Answer(status=500))
    with pytest.raises(CrawlStopped):
        bench.crawl()
    assert bench.crawl().manifest["skipped"]["book: unavailable: HTTP 500"] == 1


@pytest.mark.parametrize("fault", [SHELL, Answer("<html><p>A new look</p></html>"), Answer(status=404)])
def test_a_low_yield_blocks_the_snapshot_and_bad_pages_are_fetched_again(bench, fault):
    bench.fail("/book/show/1", fault, times=11)
    with pytest.raises(CrawlStopped, match="Only 19 of 30 book pages"):
        bench.crawl()
    assert not bench.files()
    assert bench.crawl().new and len(bench.asked("/book/")) == 11


def test_a_site_that_has_changed_is_not_walked_to_the_end(bench):
    bench.fail("/book/", SHELL)
    with pytest.raises(CrawlStopped, match="in a row"):
        bench.crawl(workers=1)
    assert len(bench.asked("/book/")) == 25


@pytest.mark.parametrize("gate", ['<div id="challenge-container"></div>', '<form><input type="password">'])
def test_a_challenge_or_login_page_stops_the_crawl(bench, gate):
    bench.fail("/book/", Answer(goodreads_pages.page(gate)))
    with pytest.raises(Blocked, match=r"blocked at .*/book/show/1:"):
        bench.crawl(workers=1)
    assert bench.asked("/book/") == ["/book/show/1"] and not bench.files()


def test_bad_covers_are_counted_and_set_aside(bench):
    books = [book for book in bench.site.books if book.look]
    whole = draw_cover(0, books[0])
    faults = [Answer(whole[:-300]), Answer("<p>Oops"), png((6000, 6000)), png((1, 1)), png((90, 90), 1)]
    faults += [Answer(b"x" * 2_000_000), *[Answer(whole)] * 5]
    for book, fault in zip(books, faults, strict=False):
        bench.fail(f"/covers/{book.id}.", fault)
    skipped = bench.crawl(max_page_mb=1).manifest["skipped"]
    assert {why: count for why, count in skipped.items() if why.startswith("cover")} == {
        "cover: set aside: truncated or not an image": 2,
        "cover: set aside: enormous": 1,
        "cover: set aside: a placeholder": 2 + 30 - len(books),
        "cover: set aside: a placeholder shared by many books": 5,
        "cover: too large: over 1 MB": 1,
    }
    snapshot = bench.read()
    assert set(snapshot.covers) == {str(book.id) for book in books[len(faults) :]}
    assert set((snapshot.path / "covers").iterdir()) == set(snapshot.covers.values())


CRAWL = """
import json, pathlib, sys
from skewlab.crawl.run import CrawlSettings, Job, Tally, make_snapshot
root, settings = pathlib.Path(sys.argv[1]), CrawlSettings.parse(json.loads(sys.argv[2]), "test")
make_snapshot(Job("goodreads", settings, root / "state"), root / "snapshots/goodreads", Tally())
"""


def test_a_killed_crawl_resumes_without_refetching(bench, other):
    bench.fail("/book/show/20$", "stall", times=1)
    with subprocess.Popen(
        [sys.executable, "-c", CRAWL, bench.root, json.dumps(bench.block(workers=1))]
    ) as child:
        while not bench.asked("/book/show/20$"):
            assert child.poll() is None
            time.sleep(0.02)
        child.kill()
    assert not (bench.root / "snapshots/goodreads").exists()
    before = set(bench.asked())
    bench.crawl(refresh_days=0)
    assert before & set(bench.asked()) == {"/robots.txt", "/book/show/20"}
    other.crawl()
    assert bench.files() == other.files()
