import json
import random
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from skewlab.base.errors import SkewlabError
from skewlab.crawl.practice.site import Answer
from skewlab.crawl.problems import CrawlStopped
from skewlab.crawl.records import Records
from skewlab.crawl.run import only_crawl_of
from skewlab.crawl.snapshot import read_snapshot


def test_snapshots_add_up_unless_replaced(bench):
    bench.crawl()
    first = bench.read()
    bench.crawl(goodreads={"lists": [], "shelves": [], "books": [1]}, permissions={"127.0.0.1": "ours"})
    second = bench.read()
    assert second.path.name == "0002" and second.records["books"][1:] == first.records["books"][1:]
    assert second.covers.keys() == first.covers.keys()
    bench.crawl(job={"keep_earlier": False}, goodreads={"lists": [], "shelves": [], "books": [1]})
    assert [book["id"] for book in bench.read().records["books"]] == ["1"]


def test_invalid_records_are_not_published(bench):
    reviews = bench.site.films[0].reviews
    reviews[0] = replace(reviews[0], rating=55)
    with pytest.raises(CrawlStopped, match=r"1 value\(s\) of rating"):
        bench.crawl("naver")
    assert not bench.files()


def test_no_records_are_not_published_and_the_next_crawl_looks_again(bench):
    bench.fail("nqapirender", Answer('{"html": "", "hasNext": false}'), times=2)
    with pytest.raises(CrawlStopped, match="No reviews"):
        bench.crawl("naver")
    assert not bench.files()
    assert bench.crawl("naver").new


@pytest.mark.parametrize("victim", ["books.jsonl", "manifest.json", "covers/*"])
def test_the_reader_refuses_an_edited_snapshot(bench, victim):
    path = next(bench.crawl().path.glob(victim))
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(SkewlabError, match="dvc checkout"):
        bench.read()


def test_the_reader_names_a_missing_snapshot_and_a_newer_format(tmp_path):
    folder = tmp_path / "naver-practice"
    with pytest.raises(SkewlabError, match="skewlab crawl naver --practice"):
        read_snapshot(folder)
    (folder / "0001").mkdir(parents=True)
    (folder / "0001/manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(SkewlabError, match="format 2"):
        read_snapshot(folder)


@pytest.mark.parametrize("module", ["skewlab.crawl.snapshot", "skewlab.cli.crawl"])
def test_the_reader_and_the_command_import_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert module in loaded and not loaded & {"requests", "bs4", "selenium", "pydantic", "pandas", "PIL"}


def test_a_damaged_page_store_says_what_to_delete(bench):
    (bench.root / "state").mkdir(parents=True)
    (bench.root / "state/pages.sqlite").write_text("not a database" * 100)
    with pytest.raises(SkewlabError, match=r"delete .*state"):
        bench.crawl()


def test_a_second_crawl_of_a_source_is_refused(tmp_path):
    with (
        only_crawl_of("naver", tmp_path),
        only_crawl_of("goodreads", tmp_path),
        pytest.raises(SkewlabError, match="Another crawl of naver"),
        only_crawl_of("naver", tmp_path),
    ):
        pass


def test_merging_ignores_order_and_is_stable_when_repeated():
    def merge(parts):
        with closing(Records("goodreads")) as records:
            for part in parts:
                records.add(*part)
            return list(records.merged("book"))

    rng = random.Random(0)
    for _ in range(100):
        parts = []
        for page in range(8):
            book = {"kind": "book", "id": str(rng.randint(8, 11)), "title": rng.choice(["", "A", "B"])}
            book["shelves"] = {rng.choice("xyz"): rng.randint(1, 9)}
            parts.append(([book], rng.choice(["list", "shelf", "book", "genre"]), str(page)))
        merged = merge(parts)
        assert [book["id"] for book in merged] == sorted({part[0][0]["id"] for part in parts}, key=int)
        assert merge(rng.sample(parts, len(parts))) == merged
        assert json.dumps(merge([(merged, "earlier", ""), *parts])) == json.dumps(merged)
