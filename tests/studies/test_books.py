"""The books study, on a made-up library: three tastes, and readers who mostly read men."""

import gzip
import io
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import ndcg_score

from helpers import Shell
from skewlab.base.errors import SkewlabError
from skewlab.base.files import sha256, write_json
from skewlab.base.params import Splitting
from skewlab.crawl.snapshot import FORMAT, MANIFEST
from skewlab.crawl.wikidata import Wikidata
from skewlab.recommending import RECOMMENDERS, ease, make_recommender
from skewlab.recommending.base import Content, SameForAll
from skewlab.recommending.boost import Boost, book_boosts, reordered
from skewlab.recommending.genres import Genres
from skewlab.recommending.readers import Readers, split_readers
from skewlab.recommending.scoring import score_readers
from skewlab.studies import load_library
from skewlab.studies.books.attributes import attributes_of
from skewlab.web.app import create_app
from studies.libraries import BOOKS, DATA, MARKUP, TOPICS, export, write_library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = write_library(tmp_path_factory.mktemp("library"))
    return load_library(folder, DATA, folder)


@pytest.fixture(scope="module")
def readers(library):
    return Readers(library.table, split_readers(library.table, Splitting(method="stratified"), 0), BOOKS, 0)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    shell = Shell.workspace(folder / "ws")
    shell.run("skewlab", "add", "books", "--data", write_library(folder / "mine"))
    shell.edit(
        lambda params: [
            params["experiments"].pop(f"books-{each}")
            for each in ("ease", "implicit_als", "explicit_als_descent")
        ]
    )
    assert "nDCG@10" in shell.run("skewlab", "run").stdout
    shell.commit()
    return shell


def test_the_table_has_ndcg_with_an_interval_and_what_the_boost_does(shell):
    table = shell.table("books").set_index(["experiment", "strategy"])
    best, boosted = table.loc["ease_content", "none"], table.loc["ease_content", "boost"]
    assert table["recommended"].sum() == 1
    assert (
        table.loc[("popularity", "none"), "ndcg_10_high"]
        < best["ndcg_10_low"]
        < best["ndcg_10"]
        < best["ndcg_10_high"]
    )
    assert boosted["under_read_share"] > 1.5 * best["under_read_share"]
    assert table.loc[("explicit_als", "none"), "fold_in_correlation"] > 0.8
    assert "Relevance against exposure" in shell.read("reports/books/index.html")
    assert "ndcg_10" in shell.run("dvc", "metrics", "show").stdout


def test_recommend_offers_nothing_that_was_read(shell, tmp_path):
    listed = pd.read_csv(
        io.StringIO(
            shell.run("skewlab", "recommend", export(tmp_path / "a.csv"), "--csv", "--count", 500).stdout
        )
    )
    assert {"title", "author"} <= set(listed) and len(listed) == BOOKS - 8
    assert "Tale 36" in set(listed["title"]) and "Tale 33" not in set(listed["title"])
    shown = shell.run(
        "skewlab", "recommend", export(tmp_path / "b.csv", ";"), "--attributes", "Gender"
    ).stdout
    for part in (
        "Matched 7 of your 8 rated books",
        "elsewhere, by Some One",
        "Before the boost",
        "unknown",
        "You liked Tale",
    ):
        assert part in shown
    for options, said in (
        (("--attributes", "gendr"), "Did you mean 'gender'"),
        (("--strength", 2), "strength"),
    ):
        assert said in shell.run("skewlab", "recommend", tmp_path / "a.csv", *options, status=1).stderr
    assert (
        "skewlab recommend" in shell.run("skewlab", "predict", "books", tmp_path / "a.csv", status=1).stderr
    )


def test_the_page_takes_an_upload_and_keeps_none(shell, tmp_path, monkeypatch):
    content = export(tmp_path / "a.csv").read_bytes()
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    client = create_app(shell.root).test_client()
    assert (
        "Find books" in client.get("/").text
        and client.get("/studies/books", follow_redirects=True).status_code == 200
    )
    page = client.post("/studies/books/recommend", data={"file": (io.BytesIO(content), "../../x.csv")}).text
    assert "Your list" in page and MARKUP not in page and "&lt;b&gt;=1+1" in page
    advice = client.post(
        "/api/studies/books/recommend", data={"file": (io.BytesIO(content), "x"), "strength": 0}
    ).json
    assert [pick["unboosted_rank"] for pick in advice["picks"]] == list(range(1, 13))
    refused = client.post("/api/studies/books/recommend", data={"file": (io.BytesIO(b"a,b\n1,2"), "x.csv")})
    assert refused.status_code == 400 and "Import and export" in refused.json["error"]
    assert not list(temporary.iterdir()) and not shell.run("git", "status", "--short").stdout


def test_diff_compares_readers_and_a_bad_update_stops_at_validation(shell, tmp_path):
    shell.edit(lambda params: params["experiments"]["books-ease_content"].update(model="popularity"))
    shell.run("skewlab", "run")
    said = shell.run("skewlab", "diff", "--fail-on-regression", status=1).stdout
    assert any("ease_content none" in line and "worse" in line for line in said.splitlines())
    ratings = write_library(tmp_path / "new") / "ratings.csv"
    ratings.write_text(ratings.read_text() + "r0,2,10\nr999,2,10\n")
    shell.run("skewlab", "add", "books", "--data", ratings.parent, "--update")
    assert "Ratings are 1 to 5 stars" in shell.run("skewlab", "run", status=1).stderr


def test_the_split_ignores_file_order_and_hides_a_fifth(library, readers, tmp_path):
    path = write_library(tmp_path) / "ratings.csv"
    pd.read_csv(path).sample(frac=1, random_state=0).to_csv(path, sep=";", index=False)
    rows = load_library(tmp_path, DATA, tmp_path).table
    assert (split_readers(rows, Splitting(method="stratified"), 0).part == readers.split.part).all()
    (round_,) = readers.split.rounds
    held = readers.held_out(round_.test.held)
    assert set(np.diff(held.hidden.indptr)) == {5} and not held.hidden.multiply(held.visible).nnz
    assert (
        len(held.ids) == 60
        and not np.isin(held.ids, readers.matrix(readers.split.rows(*round_.test.train))[0]).any()
    )


def test_ndcg_is_scikit_learns_over_the_unread_books(readers):
    held, scores = readers.held_out(0), np.random.default_rng(0).random(BOOKS)
    ours = score_readers(SameForAll(scores), held, [], [0], False)["ndcg_10"]
    relevant = held.hidden.toarray() >= 4
    theirs = [
        ndcg_score([liked], [np.where(read, -1, scores)], k=10)
        for liked, read in zip(relevant, held.visible.toarray(), strict=True)
    ]
    assert ours.max() > 0 and np.allclose(ours.fillna(0), theirs)


@pytest.mark.parametrize("name", [name for name in RECOMMENDERS if name != "popularity"])
def test_every_recommender_finds_a_new_readers_taste_and_repeats(library, readers, name):
    ratings, content = (
        readers.matrix(readers.split.rows(1, 2, 3, 4))[1],
        Content(library.catalogue, library.attributes),
    )
    fits = [make_recommender(name, {}).fit(ratings, content, 0) for _ in range(2)]
    scored = [score_readers(each, readers.held_out(0), [], [0], False)["ndcg_10"] for each in fits]
    assert scored[0].mean() > 0.15 and scored[0].equals(scored[1])


def test_both_fold_ins_and_ease_match_their_formulas(readers, monkeypatch):
    ratings, new = readers.everyone, readers.held_out(0).visible
    books = make_recommender("explicit_als", {}).fit(ratings, None, 0).books
    own = books[new[0].indices]
    solution = np.linalg.solve(own.T @ own + 0.1 * len(own) * np.eye(10), own.T @ new[0].data)
    for options in ({}, {"fold_in": "descent", "steps": 2000}):
        assert np.allclose(
            make_recommender("explicit_als", options).folded_in(new, books)[0], solution, atol=1e-3
        )
    implicit = make_recommender("implicit_als", {"rank": 4, "iterations": 60}).fit(ratings, None, 0)
    assert np.allclose(implicit.settings.folded_in(ratings, implicit.books), implicit.readers, atol=0.02)

    monkeypatch.setattr(ease, "CHUNK", 64)
    read = (ratings > 0).toarray().astype(float)
    inverse = np.linalg.inv(read.T @ read + 200 * np.eye(BOOKS))
    weights = make_recommender("ease", {}).fit(ratings, None, 0).weights.toarray()
    assert np.allclose(weights, np.eye(BOOKS) - inverse / inverse.diagonal(), atol=1e-5)


@pytest.mark.skipif(
    not (find_spec("pyspark") and shutil.which("java")), reason="needs the spark extra and Java"
)
def test_spark_reaches_the_same_error(readers):
    ratings, held = readers.matrix(readers.split.rows(1, 2, 3, 4))[1], readers.held_out(0)
    errors = []
    for backend in ("numpy", "spark"):
        fitted = make_recommender("explicit_als", {"backend": backend, "rank": 4, "iterations": 8}).fit(
            ratings, None, 0
        )
        errors.append(
            np.sqrt(score_readers(fitted, held, [], [0], True)["squared_error"].sum() / held.hidden.nnz)
        )
    assert errors[1] < 1 and abs(errors[0] - errors[1]) < 0.05


def test_the_boost_follows_the_targets_on_any_scale_and_buries_no_unknown():
    attributes = pd.DataFrame({"gender": ["m"] * 3000 + ["f"] * 1000 + [""] * 10})
    (groups,) = Boost().groups(attributes)
    assert groups.targets == pytest.approx([1 / 3, 2 / 3])
    read = sparse.csr_matrix(np.isin(np.arange(4010), [0, 1, 2, 3, 4, 3000, 4005])[None])
    assert groups.boosts(read)[0] == pytest.approx([0.5, 0, 0.125])
    (both,) = Boost().groups(pd.DataFrame({"country": ["Peru", "Chile | Peru"]}))
    assert (both.names, both.sizes.tolist()) == (["Chile", "Peru"], [0.5, 1.5])
    generator = np.random.default_rng(0)
    scores, boosts = (
        -np.sort(-generator.random((1, 200))),
        book_boosts([groups], read, generator.choice(4010, (1, 200))),
    )
    order = reordered(scores, boosts, 0.7)
    assert (order == reordered(1000 * scores + 3, boosts, 0.7)).all() and (
        order != reordered(scores, boosts, 0)
    ).any()


def test_no_genre_is_one_authors(library):
    catalogue = library.catalogue.copy()
    catalogue.loc[:23, ["author", "description"]] = "Prolific", "wizard goblin Zarg"
    catalogue.loc[40, "description"] = "wizard goblin"
    genre = Genres(count=4, min_authors=2).find(catalogue)
    assert genre.nunique() == 3 and "zarg" not in " ".join(genre)
    assert (catalogue["author"] == "Prolific").groupby(genre).mean().max() <= 0.5
    assert any(set(name.split(", ")) == set(topic.split()) for name in genre for topic in TOPICS)


def test_attributes_come_only_from_sourced_rows():
    catalogue = pd.DataFrame(
        {"author_id": ["1", "2", "3", ""], "author": ["Ann Lee", "Ann Lee", "Bo Ek", "Cy Ng"]}
    )
    rows = [
        ("1", "Ann Lee", "Queer", "interview"),
        ("", "bo ek", "queer ", "memoir"),
        ("7", "Cy Ng", "unknown", ""),
    ]
    table = pd.DataFrame(rows, columns=["author_id", "name", "identity", "source"])
    assert attributes_of(catalogue, [table])["identity"].str.lower().tolist() == ["queer", "", "queer", ""]
    with pytest.raises(SkewlabError, match="no source in line 1"):
        attributes_of(catalogue, [table.assign(source=["interview", "", ""])])


def test_wikidata_is_asked_politely_and_once(tmp_path):
    asked = []
    found = [
        {"id": "1", "author": "http://www.wikidata.org/entity/Q1", "P21Label": "female", "P27Label": country}
        for country in ("Peru", "Chile")
    ]
    found += [
        {"id": "2", "author": "x/Q2"},
        {"id": "3", "author": "x/Q3", "P21Label": "male"},
        {"id": "3", "author": "x/Q4"},
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((parse_qs(urlsplit(self.path).query)["query"][0], self.headers["User-Agent"]))
            self.send_response(429 if len(asked) == 1 else 200)
            self.send_header("Retry-After", "1")
            self.end_headers()
            bindings = [{name: {"value": value} for name, value in row.items()} for row in found]
            self.wfile.write(json.dumps({"results": {"bindings": bindings}}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        wikidata = Wikidata(contact="me@example.org", url=f"http://127.0.0.1:{server.server_port}/sparql")
        rows, again = (wikidata.statements(["1", "2", "3", '4" }', ""], tmp_path) for _ in range(2))
        server.shutdown()
    assert (
        rows
        == again
        == [
            {"author_id": "1", "source": "Wikidata Q1", "gender": "female", "country": "Chile|Peru"},
            {"author_id": "2", "source": "Wikidata Q2", "gender": "", "country": ""},
        ]
    )
    assert len(asked) == 2 and '{ "1" "2" "3" }' in asked[1][0] and "me@example.org" in asked[1][1]


def test_amazon_reviews_join_by_isbn(tmp_path):
    lines = [
        {"asin": "0306406152", "reviewText": "Old style."},
        {"asin": "0306406152", "text": "New<br>style."},
    ]
    lines += [{"asin": "B00ABCDEFG", "text": "A Kindle edition."}]
    (path := write_library(tmp_path) / "Books.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, lines)).encode())
    )
    assert "".join(load_library(tmp_path, DATA, tmp_path).catalogue["reviews"]) == "Old style.\nNew style.\n"
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(SkewlabError, match="not an Amazon review"):
        load_library(tmp_path, DATA, tmp_path)


def test_a_snapshots_reviews_join_by_id_or_isbn(tmp_path):
    (folder := write_library(tmp_path) / "goodreads/1").mkdir(parents=True)
    records = {
        "books": [{"id": "77", "work_id": None, "isbn": None, "isbn13": "9780306406157"}],
        "reviews": [{"book_id": key, "text": f"Of {key}."} for key in ("77", "501", "9")],
    }
    for name, rows in records.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tables = {
        name: {"rows": len(rows), "sha256": sha256(folder / f"{name}.jsonl")}
        for name, rows in records.items()
    }
    write_json(
        folder / MANIFEST, {"format": FORMAT, "source": "goodreads", "synthetic": True, "tables": tables}
    )
    assert load_library(tmp_path, DATA, tmp_path).catalogue["reviews"][:3].tolist() == [
        "Of 77.\n",
        "Of 501.\n",
        "",
    ]
