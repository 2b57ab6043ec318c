"""The authors study, on made-up books: each author has pet words, and each book its own names."""

import io
import random
import shutil
import textwrap
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from helpers import SHARED, Shell, Study, needs_shared, texts
from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data.books import Cutting
from skewlab.data.read import read_text
from skewlab.models import make_model
from skewlab.studies import load_rows, make_loader
from skewlab.studies.authors import AuthorBooks
from skewlab.training.fitting import Bench
from skewlab.training.matrix import trials_of
from skewlab.validation.check import check
from skewlab.web.app import create_app

pytestmark = pytest.mark.usefixtures("in_one_process")
PETS = {"Ash": "whilst upon rather", "Birch": "gonna maybe pretty", "Cedar": "hence thus moreover"}
PLAIN = "the of and to in was he she it had that with for on at by road house night water hand door".split()  # noqa: SIM905
ROTATE = {"method": "rotate", "folds": 3, "loose": {"name": "same_book"}}
ONCE = {"method": "stratified", "validation": "one"}


def book(author, number, length=200):
    generator = random.Random(f"{author}{number}")
    name, made = "".join(generator.choices("bdfgkaeiou", k=7)).title(), []
    for _ in range(length):
        words = [*generator.sample(PLAIN, 8), *[name] * (generator.random() < 0.7)]
        words += [generator.choice(PETS[author].split())] * (generator.random() < 0.4)
        made.append("So " + " ".join(generator.sample(words, len(words))) + ".")
    return "CHAPTER I\n\n" + "\n\n".join(
        textwrap.fill(" ".join(made[at : at + 5])) for at in range(0, length, 5)
    )


def library(folder, books=3):
    for author in PETS:
        (folder / author).mkdir(parents=True)
        for number in range(books):
            (folder / author / f"{number}.txt").write_text(book(author, number))
    return folder


def data(**options):
    return Data(path="", loader="author_books", label="author", text="text", group="book", options=options)


def study_of(folder, splitting=ROTATE, **options):
    table = make_loader(data(**options)).load(folder, data(), folder).table
    return Study(table, splitting, {"metric": "accuracy"}, label="author", text="text", group="book")


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authors")
    shell = Shell.workspace(folder / "ws")
    quick = ("--features", "style_tfidf", "--models", "spread_svm", "--strategies", "class_weight")
    shell.run("skewlab", "add", "mine", "--data", library(folder / "books"), *quick)
    shell.run("skewlab", "run")
    return shell


def test_a_folder_of_books_is_scored_three_ways(shell):
    best = shell.table("mine").query("recommended").set_index("test_set")
    assert best["optimistic"].to_dict() == {"test": False, "passage": False, "same_book": True}
    accuracy = best["accuracy"]
    assert 0.45 < accuracy["test"] < accuracy["same_book"] - 0.1 and accuracy["passage"] > 0.9
    assert best["rows"].to_dict() == {"test": 1800, "passage": 90, "same_book": 180}
    assert "Accuracy against passage length" in shell.read("reports/mine/index.html")


def test_a_new_book_gets_one_row_and_a_page_of_passages(shell, tmp_path):
    (path := tmp_path / "new.TXT").write_text(book("Birch", 9), "utf-16")
    said = pd.read_csv(io.StringIO(shell.run("skewlab", "predict", "mine", path).stdout))
    assert said[["prediction", "rows"]].to_numpy().tolist() == [["Birch", 200]]
    path.write_text("CHAPTER I\n\n1 2 3")
    assert "no sentence of prose" in shell.run("skewlab", "predict", "mine", path, status=1).stderr

    client = create_app(shell.root).test_client()
    mixed = book("Ash", 9, 120) + "\n\n" + book("Cedar", 9, 120).partition("\n\n")[2]
    found = client.post("/api/studies/mine/passages", json={"text": mixed}).json
    assert [each["prediction"] for each in found["passages"]] == ["Ash"] * 6 + ["Cedar"] * 6
    upload = {"file": (io.BytesIO(b"<script>So it was, hence, the night of it.</script>"), "x.txt")}
    page = client.post("/studies/mine/passages", data=upload).text
    assert "&lt;script" in page and "<script>" not in page
    assert client.post("/studies/mine/passages", data={"text": " "}).status_code == 400


@pytest.mark.parametrize("books", [2, 3, 5])
def test_no_fit_has_seen_the_book_that_it_is_tested_on(tmp_path, books):
    study = study_of(library(tmp_path, books))
    strict = [each for each in study.split.rounds if not each.is_loose]
    tested = np.concatenate([study.split.rows(each.test.held) for each in strict])
    assert sorted(tested) == list(range(len(study.rows)))
    for each in strict:
        train, test = (
            study.rows.iloc[study.split.rows(*parts)] for parts in (each.test.train, [each.test.held])
        )
        assert not set(train["group"]) & set(test["group"])
        for fold in each.checks:
            assert study.rows["label"].iloc[study.split.rows(*fold.train)].nunique() == 3


def test_the_optimistic_rows_have_no_say_in_choices(tmp_path):
    loose, strict = (
        study_of(library(tmp_path / str(each)), ROTATE | {"loose": each}) for each in ({"tested": 10}, None)
    )
    assert len(loose.split.test_sets["same_group"]) == len(loose.rows)
    cells = [each.train("threshold", grid={"C": [0.1, 10]}).cells[0] for each in (loose, strict)]
    assert cells[0] == cells[1]


def test_a_second_edition_and_a_lone_book_are_left_out(tmp_path):
    library(tmp_path)
    (tmp_path / "Ash/again.txt").write_text(
        book("Ash", 1)[:5000].upper().capitalize() + book("Ash", 1)[5000:9000]
    )
    for number in (1, 2):
        (tmp_path / f"Cedar/{number}.txt").unlink()
    rows, profile = load_rows(tmp_path, data(per_author=80), tmp_path)
    assert rows.groupby("group").size().tolist() == [40, 20, 20, 40, 20, 20]
    assert "Ash/again.txt repeats another book, and is left out." in profile.origin["notes"]
    assert profile.set_aside == {"Cedar": 80}
    shutil.rmtree(tmp_path / "Birch")
    with pytest.raises(SkewlabError, match="two authors or more"):
        load_rows(tmp_path, data(), tmp_path)


def test_a_catalogue_is_fetched_from_a_gutenberg_mirror(tmp_path, monkeypatch):
    monkeypatch.delenv("SKEWLAB_MIRROR", raising=False)
    listed = list(enumerate(["Ash", "Ash", "Birch", "Birch"], 1))
    for number, author in listed:
        (tmp_path / str(number)).mkdir()
        (tmp_path / f"{number}/pg{number}.txt").write_text(book(author, number))
    (path := tmp_path / "mine.csv").write_text(
        "ID;Author\n" + "".join(f"{n};{author}\n" for n, author in listed)
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        rows, _ = load_rows(path, data(url=f"http://127.0.0.1:{server.server_port}"), tmp_path / "cache")
        server.shutdown()
    assert rows.groupby("label")["group"].nunique().to_dict() == {"Ash": 2, "Birch": 2}


def test_boilerplate_that_survives_fails_the_suite():
    rows = pd.DataFrame(
        {"text": ["It was a dark night.", "This eBook is for the use of anyone."], "line": [1, 2]}
    )
    (failure,) = check({"expectations": list(AuthorBooks.expectations)}, {"rows": rows}).failures
    assert failure.rows["line"].tolist() == [2]


@pytest.mark.parametrize("distance", ["burrows", "cosine"])
def test_delta_tells_the_authors_apart(tmp_path, distance):
    study = study_of(library(tmp_path), {"method": "rotate", "folds": 3}, together=20)
    trials = trials_of([study.block("word_frequencies", max_terms=34)], study.split)
    assert (
        study.table("none", model="delta", trials=trials, options={"distance": distance})["none"]["accuracy"]
        > 0.8
    )


@pytest.mark.parametrize("form", ["random", "static", "non_static", "multichannel"])
def test_each_form_of_the_cnn_learns_and_tunes_only_what_it_should(form):
    study = Study(texts(), ONCE, text="text")
    bench = Bench(
        [study.block("tokens", vectors="train", size=16)], study.split.rows(1, 2, 3, 4), study.labels
    )
    data = bench.training_set(0, False)
    assert np.isfinite(data.about[2:]).all()
    # So few texts give vectors that are all much alike, from which a fixed channel learns little.
    data = data.changed(about=data.about + np.random.default_rng(0).normal(size=data.about.shape))
    options = {
        "form": form,
        "embedding": 16,
        "filters": 16,
        "widths": [1, 2],
        "learning_rate": 0.03,
        "patience": None,
    }
    fitted = make_model("kim_cnn", options | {"epochs": 30}).fit(data)
    held = bench.encoded(rows := study.split.rows(0))
    said = fitted.probabilities(held)
    assert (said.argmax(axis=1) == study.labels.y[rows]).mean() > 0.85
    assert np.allclose(
        fitted.probabilities(np.vstack([held, np.full((1, 64), 2, np.int32)]))[:-1], said, atol=1e-5
    )
    # Given vectors all start at one length, and keep it only in a fixed channel.
    tables = [each[2:] for each in fitted.weights if each.ndim == 2 and len(each) > 100]
    fixed = [np.linalg.norm(table, axis=1).std() < 1e-5 for table in tables]
    assert sorted(fixed) == {"static": [True], "multichannel": [False, True]}.get(form, [False])


@pytest.mark.parametrize("name", ["glove.txt", "word2vec.txt", "word2vec.bin.gz"])
def test_vectors_come_from_a_file_in_either_format(tmp_path, name):
    from gensim.models import KeyedVectors

    study = Study(texts(), ONCE, text="text")
    word, known = study.rows["text"][0].split()[0], KeyedVectors(3)
    known.add_vectors([word, "unused"], np.array([[1, 2, 3], [4, 5, 6]]))
    known.save_word2vec_format(
        path := str(tmp_path / name), binary=".bin" in name, write_header="glove" not in name
    )
    bench = Bench(
        [study.block("tokens", vectors=path, min_count=1)], np.arange(len(study.rows)), study.labels
    )
    table = bench.training_set(0, False).about
    assert (
        table[~np.isnan(table[:, 0])].tolist()
        == [[1, 2, 3]]
        == [table[bench.encoded(np.arange(1))[0, 0]].tolist()]
    )


@needs_shared
@pytest.mark.parametrize(
    ("number", "start"), [(2364, "Marjory walked"), (416, "The writer"), (77, "Halfway down")]
)
def test_real_books_begin_with_the_story(number, start):
    assert Cutting().cut(read_text(SHARED / f"gutenberg/pg{number}.txt"))[0].startswith(start)
