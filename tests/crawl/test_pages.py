"""The parsers and the importer, on made-up pages and, where they are present, real saved ones."""

import gzip
import json
import os
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from skewlab.base.errors import SkewlabError
from skewlab.crawl.parsers.goodreads import parse_goodreads
from skewlab.crawl.parsers.naver import parse_naver
from skewlab.crawl.practice import goodreads_pages, naver_pages
from skewlab.crawl.practice.site import PracticeSite
from skewlab.crawl.problems import Blocked, ParseFailure
from skewlab.crawl.robots import Robots
from skewlab.crawl.run import export_saved
from skewlab.crawl.tally import Tally

REAL = Path(__file__).parents[3] / "shared/data/pages"
SITE = PracticeSite(books=20)
CARDS = json.loads(naver_pages.widget_reply(SITE.films[0], 1, True, True))["html"]

real = pytest.mark.skipif(not REAL.is_dir(), reason="needs the saved pages in ../shared/data")


def export(site, pages, tmp_path, tally=None):
    export_saved(site, pages, tmp_path / "out.jsonl", tally or Tally())
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]


@real
@pytest.mark.parametrize(
    ("name", "counts", "key", "fields"),
    [
        ("list_1_2026", {"book": 100}, "252577", {"authors": [{"id": "3347", "name": "Frank McCourt"}]}),
        ("shelf_fantasy_2018", {"book": 50}, "3", {"shelves": {"fantasy": 51626}}),
        ("genre_fantasy_2026", {"book": 44}, "23437156", {"genres": ["Fantasy"]}),
        ("author_1077326_2026", {"book": 10, "author": 1}, "1077326", {"born": "July 31, 1965"}),
        (
            "book_2767052_2026",
            {"book": 1, "review": 30},
            "2767052",
            {"isbn13": "9780439023481", "year": 2008},
        ),
        ("book_signed_out_2026", {"book": 1, "review": 30}, "211721806", {"title": "Dungeon Crawler Carl"}),
        ("book_11798823_nextjs", {"book": 1}, "11798823", {"title": "黄金时代"}),
        ("book_3597767_nextjs", {"book": 1}, "3597767", {"title": "Rok 1984", "language": "Polish"}),
        ("book_77566_nextjs", {"book": 1}, "77566", {"isbn": "0553283685"}),
        (
            "shelves_2591661_2019",
            {"book": 1},
            "13",
            {"title": "The Ultimate Hitchhiker's Guide to the Galaxy"},
        ),
        (
            "legacy_point",
            {"review": 3},
            "17608937",
            {"movie_id": "191597", "rating": 10, "date": "2021-07-21"},
        ),
        ("search_movie_panel", {"movie": 1}, "79567", {"title": "아바타: 불과 재"}),
        (
            "widget_cards",
            {"review": 2},
            "19693442",
            {"movie_id": "235499", "rating": 10, "date": "2024-06-12"},
        ),
    ],
)
def test_real_page(tmp_path, name, counts, key, fields):
    (path,) = REAL.glob(f"*/{name}*")
    records = export(path.parent.name, path, tmp_path)
    assert Counter(record["kind"] for record in records) == counts
    assert next(record for record in records if record["id"] == key).items() >= fields.items()
    assert "user****" not in str(records) and "kca://" not in str(records)
    assert not any(review["text"].endswith("적극 ...") for review in records if review["kind"] == "review")


@real
def test_real_shelves_challenge_and_robots(tmp_path):
    (book,) = export("goodreads", REAL / "goodreads/shelves_902715_2019.html.gz", tmp_path)
    assert len(book["shelves"]) == 100 and next(iter(book["shelves"].items())) == ("to-read", 20910)
    with pytest.raises(Blocked):
        parse_goodreads((REAL / "goodreads/challenge_2026.html").read_bytes())
    robots = Robots((REAL / "goodreads/robots_2026.txt").read_bytes())
    rules = [robots.rule_against(path) for path in ["/shelf/show/sad", "/work/quotes/1", "/work/shelves/1"]]
    assert rules == [None, None, "Disallow: /work"]


@pytest.mark.parametrize("path", ["/book/show/1", "/list/show/1"])
def test_a_good_page_may_load_the_challenge_script_and_offer_a_login(path):
    page = SITE.answer(path).body
    extras = '<script src="/awswaf/challenge.js"></script><input type="password"></body>'
    assert parse_goodreads(page.replace("</body>", extras).encode()) == parse_goodreads(page.encode())


def test_a_shelf_row_loses_its_edition_and_keeps_its_count():
    book = replace(SITE.books[0], title="Tom & <Jerry> (Cats, #1)", shelves={"sad": 1234})
    (record,) = parse_goodreads(goodreads_pages.shelf_page([book], "sad", 1).encode()).records
    assert (record["title"], record["shelves"]) == (book.title, {"sad": 1234})


def test_any_text_comes_through_as_text():
    rng, film = random.Random(0), SITE.films[0]
    pieces = ["<script>", "</script>", "&amp;", '"', "'", "\\", "😢", "슬퍼", "=cmd()", "a\nb", "<!--"]
    for _ in range(50):
        text = "".join(rng.choices(pieces, k=5))
        book = replace(SITE.books[0], blurb=text, reviews=[(5, text)])
        record, review = parse_goodreads(goodreads_pages.book_page(book).encode()).records
        one = replace(film, reviews=[replace(film.reviews[0], text=text, ticket_holder=True)])
        (card,) = parse_naver(naver_pages.widget_reply(one, 1, True, True).encode()).records
        assert record["blurb"] == review["text"] == card["text"] == text.replace("\n", " ")


@pytest.mark.parametrize("path", ["/book/show/2", "/list/show/1", "/shelf/show/funny", "/work/shelves/1"])
def test_a_cut_page_is_refused_and_a_mangled_one_never_crashes(path):
    rng, body = random.Random(0), SITE.answer(path).body.encode()
    for _ in range(60):
        start = rng.randrange(len(body) - 30)
        with pytest.raises(ParseFailure):
            parse_goodreads(body[:start])
        with suppress(ParseFailure):
            page = parse_goodreads(body[:start] + body[start + rng.randint(1, 20) :])
            assert all(record["id"] for record in page.records)


def test_a_folded_review_of_the_old_site_is_read_in_full():
    page = """<input name="movieCode" value="7"><div class="score_result"><ul><li>
      <div class="star_score"><em>3</em></div><div class="score_reple"><p>
      <span id="_text_spo_0">스포일러가 있습니다</span>
      <span id="_filtered_ment_0"><a data-src="길고 긴 이야기">길고...</a></span></p>
      <dl><dt><em>reader</em><em>2020.01.02 03:04</em></dt></dl></div>
      <strong class="sympathy_42">1</strong></li></ul></div>"""
    (review,) = parse_naver(page.encode()).records
    assert (review["id"], review["rating"], review["text"]) == ("42", 3, "길고 긴 이야기")


def test_a_folder_as_browsers_leave_it(tmp_path):
    pages = tmp_path / "pages"
    (pages / "film_files").mkdir(parents=True)
    (pages / "film_files/frame.html").write_bytes(f'<meta charset="euc-kr">{CARDS}'.encode("euc-kr"))
    (pages / "film_files/advert.html").write_text("<p>Buy")
    (pages / "again.HTM").write_text(CARDS, encoding="utf-16")
    (pages / os.fsdecode("영화.html.gz".encode("cp949"))).write_bytes(gzip.compress(CARDS.encode()))
    (pages / "broken.html.gz").write_bytes(gzip.compress(CARDS.encode())[:50])
    (pages / "wall.html").write_text('<div id="challenge-container">')
    (pages / "empty.html").touch()
    tally = Tally()
    assert export("naver", pages, tmp_path, tally) == parse_naver(CARDS.encode()).records[::-1]
    assert tally.read.total() == 3
    assert {name: why.split(":")[0] for (_, why), (name,) in tally.examples.items()} == {
        "broken.html.gz": "parse failure",
        "empty.html": "parse failure",
        "wall.html": "blocked",
    }


def test_a_failed_import_leaves_the_old_file(tmp_path):
    (tmp_path / "cards.html").write_text(CARDS, encoding="utf-8")
    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(SkewlabError, match="as a goodreads page"):
        export("goodreads", tmp_path, tmp_path)
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_any_value_in_a_books_data_gives_a_sound_record_or_a_parse_failure():
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    page = SITE.answer("/book/show/2").body
    start, end = re.search(r'(?s)id="__NEXT_DATA__"[^>]*>(.*?)</script>', page).span(1)
    data, refused = json.loads(page[start:end]), 0
    for node, key in list(places(data)):
        original = node[key]
        for node[key] in ([1], float("nan"), "\ud83d", "http://[", ""):
            try:
                parsed = parse_goodreads((page[:start] + json.dumps(data) + page[end:]).encode())
            except ParseFailure:
                refused += 1
                continue
            json.dumps(parsed.records, ensure_ascii=False, allow_nan=False).encode()
            assert all(record["id"] and record.get("isbn") != [1] for record in parsed.records)
            assert all(
                urlsplit(url or "") for url in (parsed.records[0]["cover_url"], *parsed.links.values())
            )
        node[key] = original
    assert refused


def test_one_bad_byte_costs_one_character():
    whole = parse_naver(CARDS.encode()).records
    assert parse_naver(b"<meta charset=utf-8><!-- \xff -->" + CARDS.encode()).records == whole
