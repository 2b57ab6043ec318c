import shutil
import subprocess
import sys

import psutil
import pytest

from graph.lab import is_alive, wait_for
from skewlab.base.errors import SkewlabError
from skewlab.crawl.practice import naver_pages
from skewlab.crawl.practice.site import Answer
from skewlab.crawl.problems import Blocked, CrawlStopped

WIDGET = naver_pages.WIDGET_PATH

needs_chromium = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")


def found(bench):
    return {(int(r["id"]), r["rating"], r["date"], r["text"]) for r in bench.read().records["reviews"]}


def expected(reviews):
    return {(review.id, review.rating, review.day.isoformat(), review.text) for review in reviews}


def test_titles_and_codes_give_every_review_in_full(bench):
    first, second = bench.site.films[:2]
    bench.crawl("naver", naver={"codes": [second.code, first.code]})
    assert found(bench) == expected(first.reviews + second.reviews)
    assert bench.read().records["movies"] == [{"kind": "movie", "id": str(first.code), "title": first.title}]
    assert not any(b"practice-reader" in content for content in bench.files().values())


def test_tab_and_spoiler_switch(bench):
    bench.crawl("naver", naver={"tabs": ["audience"], "spoilers": False})
    assert found(bench) == expected(
        r for r in bench.site.films[0].reviews if r.ticket_holder and not r.spoiler
    )


@pytest.mark.parametrize("plan", [{}, {"titles": [], "codes": [9001]}, {"browser": True}])
def test_without_permission_it_stops_and_points_to_import(bench, plan):
    bench.fail("robots", Answer("User-agent: *\nDisallow: /search"))
    with pytest.raises(CrawlStopped, match=r'"Disallow: /search".*--pages DIR.*crawl\.permissions'):
        bench.crawl("naver", naver=plan)
    assert bench.asked() == ["/robots.txt"]


def test_with_permission_it_goes_on_and_records_it(bench):
    bench.fail("robots", Answer("User-agent: *\nDisallow: /"))
    permissions = {"127.0.0.1": "our own site"}
    assert bench.crawl("naver", permissions=permissions).manifest["permissions"] == permissions


def test_a_repeated_cursor_ends(bench):
    bench.fail(WIDGET, Answer(naver_pages.widget_reply(bench.site.films[0], 1, True, True)))
    bench.crawl("naver", naver={"tabs": ["audience"]})
    assert len(bench.asked(WIDGET)) == 3 and len(bench.read().records["reviews"]) == 10


def test_shifting_pages_lose_nothing_and_repeat_nothing(bench):
    film = bench.site.films[0]
    for number in range(2, 9):  # as if ten new reviews came in after the first page
        bench.fail(f"u2={number}$", Answer(naver_pages.widget_reply(film, number - 1, True, True)))
    bench.crawl("naver", naver={"tabs": ["audience"]})
    assert [int(r["id"]) for r in bench.read().records["reviews"]] == sorted(
        review.id for review in film.reviews if review.ticket_holder
    )


@pytest.mark.parametrize(
    "reply", ['{"html": "<li class=new>", "hasNext": false}', '{"html": "", "hasNext": true}', "{}"]
)
def test_a_changed_widget_is_a_failure_and_not_zero_reviews(bench, reply):
    bench.fail("u2=2$", Answer(reply))
    with pytest.raises(CrawlStopped, match="parse failure"):
        bench.crawl("naver")
    assert not bench.files()


def test_a_title_stays_text_and_an_unknown_one_is_named(bench):
    with pytest.raises(CrawlStopped, match=r"없는 영화&pkid=1#.*no film panel"):
        bench.crawl("naver", naver={"titles": ["없는 영화&pkid=1#"]})
    assert bench.asked("%26pkid%3D1%23$")


@needs_chromium
def test_chromium_scrolls_both_tabs_with_spoilers_under_the_same_rules(bench):
    film = bench.site.films[0]
    del film.reviews[25:]
    extras = '<script src="/work/forbidden.js"></script><img src="/covers/1.jpg"></body>'
    bench.fail("/search", Answer(naver_pages.search_page(film).replace("</body>", extras)))
    bench.fail("u2=2&", Answer(status=503), times=1)
    bench.crawl("naver", naver={"browser": True})
    assert found(bench) == expected(film.reviews) and any(review.spoiler for review in film.reviews)
    assert not bench.asked("/work") + bench.asked("/covers")
    assert all(hit.headers["User-Agent"].startswith("skewlab/") for hit in bench.server.hits)


@needs_chromium
def test_a_block_during_scrolling_stops_the_browser(bench):
    bench.fail("u2=2&", Answer(status=202))
    with pytest.raises(Blocked):
        bench.crawl("naver", naver={"browser": True})
    assert len(bench.asked("u2=2&")) == 1 and not bench.files()


@needs_chromium
def test_a_widget_whose_script_is_forbidden_is_a_failure(bench):
    page = naver_pages.search_page(bench.site.films[0]).replace(" hidden>", ">")
    bench.fail("/search", Answer(page.replace("<script>", '<script src="/work/widget.js">')))
    with pytest.raises(CrawlStopped, match=r"loaded nothing.*Disallow: /work"):
        bench.crawl("naver", naver={"browser": True})


def test_a_missing_browser_says_how_to_get_one(bench):
    with pytest.raises(SkewlabError, match=r"crawl\.chromium"):
        bench.crawl("naver", naver={"browser": True}, chromium=str(bench.root / "absent"))


@needs_chromium
def test_no_browser_outlives_a_killed_crawl():
    code = (
        "from skewlab.crawl.browser import *; options = ChromeOptions(); options.add_argument(NO_NETWORK); "
        "driver = start_chromium(CrawlSettings(), options); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as crawl:
        crawl.stdout.readline()
        family = psutil.Process(crawl.pid).children(recursive=True)
        crawl.kill()
    assert len(family) > 1
    wait_for(lambda: not any(is_alive(each.pid) for each in family), "the browser to end")
