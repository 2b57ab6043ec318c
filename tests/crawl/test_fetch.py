import gzip
import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from skewlab.crawl.fetch import Fetcher
from skewlab.crawl.pace import retry_after
from skewlab.crawl.practice.site import Answer
from skewlab.crawl.problems import Blocked, CrawlStopped, Forbidden, Missing, TooLarge, Unavailable
from skewlab.crawl.robots import Robots
from skewlab.crawl.settings import CrawlSettings

BOOK = "/book/show/1"


def get(bench, *paths, **settings):
    with closing(Fetcher(CrawlSettings.parse(bench.block(**settings), "test"), ["127.0.0.1"])) as fetcher:
        return [fetcher.get(bench.server.url + path) for path in paths or [BOOK]][-1]


def redirect(to):
    return Answer(status=302, headers={"Location": to})


def test_says_who_it_is_and_never_logs_in(bench):
    bench.fail("robots", Answer(headers={"Set-Cookie": "session=1"}))
    get(bench, contact="mail@example.org")
    headers = bench.server.hits[-1].headers
    assert headers["User-Agent"].startswith("skewlab/") and "mail@example.org" in headers["User-Agent"]
    assert not {"Cookie", "Authorization"} & set(headers)


@pytest.mark.parametrize("path", ["/work/shelves/1", "/book/../work/shelves/1", "/%77ork/shelves/1"])
def test_forbidden_is_named_and_not_fetched(bench, path):
    with pytest.raises(Forbidden, match='"Disallow: /work"'):
        get(bench, path)
    assert bench.asked() == ["/robots.txt"]


def test_redirect_to_a_forbidden_path_is_not_followed(bench):
    bench.fail(BOOK, redirect("/work/shelves/1"))
    with pytest.raises(Forbidden):
        get(bench)
    assert not bench.asked("/work")


def test_a_permission_holds_for_its_host_alone(bench):
    assert get(bench, "/work/shelves/1", permissions={"127.0.0.1": "our own site"}).status == 200
    with pytest.raises(Forbidden):
        get(bench, "/work/shelves/1", permissions={"example.org": "by letter"})


def test_a_redirect_off_the_site_is_not_followed(bench, other):
    bench.fail(BOOK, redirect(other.server.url.replace("127.0.0.1", "localhost") + BOOK))
    with pytest.raises(Forbidden, match="not part of the site"):
        get(bench)
    assert not other.asked()


@pytest.mark.parametrize("status", [404, 403])
def test_no_robots_file_allows_all(bench, status):
    bench.fail("robots", Answer("User-agent: *\nDisallow: /", status))
    assert get(bench, "/work/shelves/1").status == 200


@pytest.mark.parametrize("fault", [Answer(status=500), "reset"])
def test_unreachable_robots_file_forbids_all(bench, fault):
    bench.fail("robots", fault)
    with pytest.raises(CrawlStopped, match=r"robots\.txt cannot be read"):
        get(bench)
    assert not bench.asked(BOOK)


def test_robots_file_may_be_redirected_and_huge(bench):
    bench.fail("/robots.txt", redirect("/rules"))
    bench.fail("/rules", Answer("\ufeffUser-agent: *\nDisallow: /book\n" + "# more\n" * 200_000))
    with pytest.raises(Forbidden):
        get(bench)


def test_the_longest_rule_of_our_group_decides_and_is_named():
    rng = random.Random(0)

    def path():
        return "/" + "".join(rng.choices("ab", k=rng.randint(0, 4)))

    for _ in range(300):
        rules = [(path(), rng.random() < 0.4) for _ in range(5)]
        lines = "".join(f"{'Allow' if allow else 'Disallow'}: {prefix}\n" for prefix, allow in rules)
        robots = Robots(f"User-agent: *\nDisallow: /\n\nUser-agent: SkewLab\n{lines}".encode())
        target = path()
        prefix, allow = max((rule for rule in rules if target.startswith(rule[0])), default=("", True))
        assert robots.rule_against(f"http://localhost{target}") == (None if allow else f"Disallow: {prefix}")


@pytest.mark.parametrize(("rules", "rate"), [("", 10), ("User-agent: *\nCrawl-delay: 0.1", 1000)])
def test_waits_for_the_rate_and_the_crawl_delay(bench, rules, rate):
    bench.fail("robots", Answer(rules))
    began = time.monotonic()
    get(bench, BOOK, BOOK, BOOK, rate=rate)
    assert time.monotonic() - began >= 0.3


def test_retry_after_in_every_form():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    assert 60 < retry_after(soon, 300) <= 100
    assert retry_after(" 7 ", 300) == 7
    for huge in ["9" * 5000, "Fri, 31 Dec 9999 23:59:59 GMT"]:
        assert retry_after(huge, 300) == 300
    for useless in ["", "soon", "-5", "nan", "inf", "²", "Wed, 21 Oct 2015 07:28:00 GMT"]:
        assert retry_after(useless, 300) == 0


@pytest.mark.parametrize(("status", "header"), [(429, "0.3"), (503, "999999999")])
def test_waits_as_asked_but_no_longer_than_the_limit(bench, status, header):
    bench.fail(BOOK, Answer(status=status, headers={"Retry-After": header}), times=1)
    assert get(bench, max_wait=0.3).status == 200
    assert bench.server.hits[-1].time - bench.server.hits[-2].time >= 0.3


def test_lasting_throttling_stops_the_crawl(bench):
    bench.fail(BOOK, Answer(status=429, headers={"Retry-After": "rubbish"}))
    with pytest.raises(CrawlStopped, match="lower --rate"):
        get(bench)


@pytest.mark.parametrize("fault", [Answer(status=502), "reset", "stall", "drip", "short"])
def test_tries_are_bounded_and_a_passing_fault_is_outlived(bench, fault):
    bench.fail(BOOK, fault, times=3)
    with pytest.raises(Unavailable):
        get(bench, timeout=0.5)
    assert len(bench.asked(BOOK)) == 2
    assert get(bench, timeout=0.5).body == bench.site.answer(BOOK).body.encode()


def test_a_redirect_loop_ends(bench):
    bench.fail(BOOK, redirect(BOOK))
    with pytest.raises(Unavailable, match="loop"):
        get(bench)
    assert len(bench.asked(BOOK)) == 6


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        (Answer(status=202), Blocked),
        (Answer(status=405, headers={"x-amzn-waf-action": "captcha"}), Blocked),
        (Answer(status=403), Blocked),
        (redirect("/user/sign_in?next=1"), Blocked),
        (Answer(status=404), Missing),
        (Answer(b"x" * 2_000_000), TooLarge),
        (Answer(gzip.compress(b"x" * 20_000_000), headers={"Content-Encoding": "gzip"}), TooLarge),
    ],
)
def test_final_answers_are_not_retried(bench, fault, problem):
    bench.fail(BOOK, fault)
    with pytest.raises(problem):
        get(bench, max_page_mb=1)
    assert bench.asked() == ["/robots.txt", BOOK]
