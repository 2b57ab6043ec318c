"""`skewlab crawl` as people run it, with DVC."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from skewlab.crawl.snapshot import read_snapshot


def skewlab(cwd, *arguments):
    command = [sys.executable, "-m", "skewlab", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


def refusal(result):
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture
def root(tmp_path):
    assert skewlab(tmp_path, "init", "workspace").returncode == 0
    return tmp_path / "workspace"


def set_crawl(root, block):
    path = root / "params.yaml"
    others = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("crawl:")]
    path.write_text("\n".join([*others, f"crawl: {json.dumps(block)}\n"]), "utf-8")


def test_the_practice_snapshot_is_tracked_and_the_same_each_time(root):
    set_crawl(root, {"goodreads": {"max_books": 1}})  # meant for the real site
    assert "synthetic" in skewlab(root, "crawl", "goodreads", "--practice").stdout
    folder, pointer = root / "snapshots/goodreads-practice", root / "snapshots/goodreads-practice.dvc"
    snapshot, tracked = read_snapshot(folder), pointer.read_text()
    assert snapshot.manifest["synthetic"] is True and len(snapshot.records["books"]) == 400
    assert len(snapshot.covers) > 380 and all(book["blurb"] for book in snapshot.records["books"])

    shutil.rmtree(folder)  # as in a fresh clone
    assert skewlab(root, "crawl", "goodreads", "--practice").returncode == 0
    assert pointer.read_text() == tracked


def test_practice_reviews_are_imbalanced_and_a_second_crawl_says_nothing_is_new(root):
    command = ["crawl", "naver", "--practice", "--unchanged-status", 99]
    assert skewlab(root, *command).returncode == 0
    ratings = Counter(
        r["rating"] for r in read_snapshot(root / "snapshots/naver-practice").records["reviews"]
    )
    assert ratings.total() > 1400 and ratings[10] > 3 * ratings[3]
    again = skewlab(root, *command)
    assert again.returncode == 99 and "Nothing new" in again.stdout


def test_options_override_params_and_history_is_not_overwritten(root, bench):
    set_crawl(root, bench.block(rate=1000))
    assert skewlab(root, "crawl", "goodreads", "--book", 3, "--no-covers").returncode == 0
    assert bench.asked() == ["/robots.txt", "/book/show/3"]
    shutil.rmtree(root / "snapshots/goodreads")
    assert "dvc pull" in refusal(skewlab(root, "crawl", "goodreads"))
    set_crawl(root, bench.block(rate=1000, permisions={}))
    assert "Did you mean 'permissions'?" in refusal(skewlab(root, "crawl", "naver"))


def test_saved_pages_become_a_file_anywhere_and_a_snapshot_in_a_workspace(root, bench, tmp_path):
    set_crawl(root, bench.block(rate=1000))
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/book.html").write_text(bench.site.answer("/book/show/1").body)
    assert skewlab(tmp_path, "crawl", "goodreads", "--pages", "pages", "--out", "out.jsonl").returncode == 0
    assert skewlab(root, "crawl", "goodreads", "--pages", "../pages").returncode == 0
    snapshot = read_snapshot(root / "snapshots/goodreads")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert lines == snapshot.records["books"] + snapshot.records["reviews"]
    assert lines[0]["title"] == bench.site.books[0].title and not bench.asked()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--out", "x.jsonl"], "Add --pages"),
        (["--pages", "absent", "--out", "x.jsonl"], "does not exist"),
        (["--pages", ".", "--out", "page.html"], "records.jsonl"),
        (["--pages", ".", "--practice"], "takes no --pages"),
        (["--title", "Up"], "skewlab crawl naver"),
    ],
)
def test_mistakes_get_advice(tmp_path, arguments, advice):
    assert advice in refusal(skewlab(tmp_path, "crawl", "goodreads", *arguments))
