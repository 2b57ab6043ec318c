"""The JSON API, on the real server."""

import base64
import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from PIL import Image

import skewlab
from helpers import Shell, picture, texts
from skewlab.data.rows import Column, read_inputs
from skewlab.data.values import Kind
from skewlab.web.explaining import MAX_CHARACTERS, MAX_SPANS, word_spans
from skewlab.web.questions import MAX_BODY, MAX_TEXT
from skewlab.web.reading import read_row

PLANT = {"w": 0, "x": 4, "y": 0, "z": "0.1", "Soil": "Clay"}


def png(image):
    image.save(written := io.BytesIO(), "PNG")
    return written.getvalue()


def encoded(raw):
    return base64.b64encode(raw).decode()


def rules(answer):
    assert answer["unsure"] == bool(answer["doubts"])
    return [doubt["rule"] for doubt in answer["doubts"]]


def test_the_list_has_every_study_and_links_that_work(server):
    studies = {each["name"]: each for each in server.get("/api/studies").json()["studies"]}
    assert [name for name, each in studies.items() if not each["trained"]] == ["later"]
    assert [name for name, each in studies.items() if each["synthetic"]] == ["plants"]
    assert [name for name, each in studies.items() if each["has_mood"]] == ["notes"]
    assert len(studies["notes"]["documents"]) == 3
    assert all("notes" in server.get(path).text for path in studies["notes"]["documents"].values())
    assert server.get("/api/studies/plants").json()["tracks"]["main"]["columns"]["soil"] == "category"
    assert "skewlab run later" in server.predict("later", 503, text="a")["error"]


def test_answers_are_those_of_predict(server, words, tmp_path):
    text, photo = " ".join(words["c"]), tmp_path / "photo.png"
    picture(77, (0, 0, 120), (600, 900)).save(photo)
    cases = {
        "notes": ({"text": text}, {"text": text}, "c"),
        "plants": ({"columns": PLANT}, PLANT, "b"),
        "shop": ({"image": encoded(photo.read_bytes())}, {"photo": str(photo)}, "blue"),
    }
    for study, (body, row, label) in cases.items():
        answer = server.predict(study, **body)
        expected = skewlab.load(study, server.root).predict(pd.DataFrame([row])).iloc[0]
        assert (answer["prediction"], rules(answer)) == (label, [])
        for name, probability in answer["probabilities"].items():
            assert probability == pytest.approx(expected[f"p_{name}"], abs=1e-5)


def test_a_row_is_read_as_a_table_would_be():
    written = {
        Kind("number"): ["1.234", "1,5", "1,234", "$3", "12%", "", "n/a"],
        Kind("number", decimal=","): ["1.234", "0.5"],
        Kind("date", day_first=True): ["01/02/2024", "2024-12-31", "2024-12-31", ""],
        Kind("category"): [" Clay.", "1.0", ""],
    }
    cells = [(kind, value) for kind, values in written.items() for value in values]
    columns = {f"c{place}": Column(f"c{place}", kind) for place, (kind, _) in enumerate(cells)}
    given = dict(zip(columns, (value for _, value in cells), strict=True))
    expected = read_inputs(pd.DataFrame([given], dtype="str"), columns)
    pd.testing.assert_frame_equal(read_row(given, columns), expected, check_like=True)


def test_the_telling_words_drive_the_answer(server, words):
    text = "  ".join([words[None][0], *words["c"][:3], "unheard", words["a"][0]])
    answer = server.predict("notes", text=text, explain=True)
    parts = sorted(answer["words"], key=lambda part: -part["weight"])
    assert answer["prediction"] == "c"
    assert {(part["text"], part["points_to"]) for part in parts[:3]} == {
        (word, "c") for word in words["c"][:3]
    }
    assert (parts[-1]["text"], parts[-1]["points_to"]) == (words["a"][0], "a") and parts[-1]["weight"] < 0
    assert [part["points_to"] for part in parts if part["text"] == "unheard"] == [None]
    assert all(text[part["start"] : part["end"]] == part["text"] for part in parts)


@pytest.mark.parametrize("size", [1, MAX_SPANS + 1, MAX_TEXT // 5])
def test_a_long_text_is_explained_in_a_bounded_batch_that_misses_no_word(size):
    text = " ".join(["word"] * size)
    spans = word_spans(text)
    assert len(spans) <= MAX_SPANS and len(spans) * len(text) <= MAX_CHARACTERS
    assert " ".join(text[start:end] for start, end in spans) == text


def test_unsure_says_why(server, words):
    unknown = server.predict("notes", text="완전히 모르는 말")
    assert rules(unknown) == ["unknown_text"] and max(unknown["probabilities"].values()) > 0.6
    foreign = server.predict("notes", text=words["a"][0] + " 그리고 나머지는 전부 다른 나라 말이다")
    assert rules(foreign) == ["unknown_text"] and "language" in foreign["doubts"][0]["reason"]
    assert rules(server.predict("plants", columns=PLANT | {"x": 400})) == ["unseen_value"]
    assert rules(server.predict("plants", columns=PLANT | {"Soil": "moon"})) == ["unseen_value"]
    assert "mostly_empty" in rules(server.predict("plants", columns={"x": 4, "w": None}))
    assert "blank_image" in rules(server.predict("shop", image=encoded(png(Image.new("RGB", (9, 9))))))
    between = [
        server.predict("plants", columns=PLANT | {"w": 4 - x / 10, "x": x / 10}) for x in range(12, 29)
    ]
    assert {answer["unsure"] for answer in between} == {True, False}
    assert all(answer["unsure"] == (max(answer["probabilities"].values()) < 0.6) for answer in between)


def test_the_best_track_with_its_inputs_answers(server, words):
    photo, text = encoded(png(picture(5, (120, 0, 0)))), words["a"][0]
    both = server.predict("shop", image=photo, text=text)
    assert (both["track"], both["ignored"], both["prediction"]) == ("looks", ["text"], "red")
    assert server.predict("shop", text=text)["track"] == "words"
    assert server.predict("shop", image=photo, text=text, track="words")["ignored"] == ["image"]
    assert server.predict("shop", 400)["error"] == "Give an image, or some text."


def test_an_upload_is_not_kept_and_text_is_never_a_path(server):
    before, photo = set(server.root.rglob("*")), server.root / "shop/red/0.png"
    sent = server.ask("POST", "/api/studies/shop/predict", files={"image": ("../x.png", photo.read_bytes())})
    assert sent.json()["prediction"] == "red"
    assert set(server.root.rglob("*")) == before and not list(server.temporary.iterdir())
    for path in (str(photo), "shop/red/0.png"):
        assert "bytes" in server.predict("shop", 400, image=path)["error"]
        assert "Unknown column" in server.predict("shop", 400, columns={"photo": path})["error"]
        server.ask("POST", "/api/studies/shop/predict", 400, data={"image": path})
    for path in ("notes/..%2Fshop%2Findex.html", "%2E%2E/reports/notes/index.html", "notes/predictions.csv"):
        server.get(f"/reports/{path}", 404)


JSON = {"Content-Type": "application/json"}
BAD = {
    "near miss": ("note", {"json": {"text": "a"}}, 404, "Did you mean 'notes'"),
    "wrong key": ("notes", {"json": {"txt": "a"}}, 400, "Did you mean 'text'"),
    "blank": ("notes", {"json": {"text": " \n"}}, 400, "Give some text"),
    "wrong type": ("notes", {"json": {"text": ["a"]}}, 400, "text: "),
    "a list": ("notes", {"json": ["a"]}, 400, "JSON object"),
    "cut short": ("notes", {"data": '{"text', "headers": JSON}, 400, "not valid JSON"),
    "half a character": ("notes", {"json": {"text": "\ud83d"}}, 400, "not valid JSON"),
    "nested": ("notes", {"data": "[" * 5000, "headers": JSON}, 400, "not valid JSON"),
    "no content type": ("notes", {"data": '{"text": "a"}'}, 415, "application/json"),
    "long text": ("notes", {"json": {"text": "a" * (MAX_TEXT + 1)}}, 413, "20,000 characters"),
    "big body": ("shop", {"files": {"image": ("a.png", bytes(MAX_BODY))}}, 413, "12 MB"),
    "half an image": ("shop", {"json": {"image": encoded(png(picture(1))[:300])}}, 400, "not a whole image"),
    "not a number": (
        "plants",
        {"json": {"columns": {"x": "tall"}}},
        400,
        "Column 'x': 'tall' is not a number",
    ),
    "huge number": ("plants", {"json": {"columns": {"x": 1e300}}}, 400, "too large"),
    "wrong track": ("shop", {"json": {"text": "a", "track": "look"}}, 400, "Did you mean 'looks'"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_a_short_json_error(server, case):
    study, how, status, said = BAD[case]
    error = server.ask("POST", f"/api/studies/{study}/predict", status, **how).json()["error"]
    assert said in error and len(error) < 200


def test_only_this_machines_names_are_answered(server):
    for host in ("localhost:8000", "LOCALHOST", "[::1]:8000"):
        server.get("/api/studies", headers={"Host": host})
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example"):
        for path in ("/api/studies", "/reports/notes/index.html"):
            assert "host name" in server.get(path, 400, headers={"Host": host}).text


def test_a_taken_port_is_a_short_error(server):
    port = server.url.rpartition(":")[2]
    assert "another --port" in Shell(server.root).run("skewlab", "serve", "--port", port, status=1).stderr


def test_twenty_clients_each_get_their_own_answer(server):
    lines = texts()["text"][::9].tolist()

    def ask(text):
        return server.predict("notes", text=text, explain=True)

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(ask, lines)) == [*map(ask, lines)]


def test_many_reviews_outrank_a_lucky_few(server, words):
    ranking = server.mood(emotion="c")
    assert [(each["count"], each["rows"]) for each in ranking["groups"]] == [(80, 100), (2, 2), (2, 50)]
    assert [each["url"] for each in ranking["groups"]] == ["https://films.example/1", None, None]
    assert ranking["groups"][0]["samples"][0] == "눈물이 난다"
    assert server.mood(text=" ".join(words["c"]))["groups"] == ranking["groups"]
    first = server.get("/api/studies/notes/mood?emotion=c&limit=1").json()
    assert (first["total"], first["groups"]) == (3, ranking["groups"][:1])


def test_a_mood_without_an_answer_ranks_nothing(server, words):
    unknown, unused = server.mood(text="모르는 말"), server.mood(text=" ".join(words["b"]))
    assert (unknown["emotion"], unknown["groups"], unknown["reading"]["unsure"]) == (None, [], True)
    assert (unused["emotion"], unused["groups"]) == ("b", [])
    assert "Choose from" in server.mood(400, emotion="joy")["error"]
    assert "pick an emotion" in server.mood(400)["error"]
    server.get("/api/studies/plants/mood?emotion=a", 404)


def test_the_server_follows_the_workspace(spare_server, words):
    server, text = spare_server, " ".join(words["c"])
    assert server.predict("notes", text=text)["prediction"] == "c"
    texts().replace({"label": {"c": "renamed"}}).to_csv(server.root / "notes.csv", index=False)
    assert server.get("/api/studies/notes").json()["trained"]
    shutil.rmtree(server.root / "models/notes")  # as DVC does before a refit
    assert server.predict("notes", text=text)["prediction"] == "c"
    assert server.get("/api/studies/notes").json()["trained"]
    server.retrain("notes")
    assert server.predict("notes", text=text)["prediction"] == "renamed"

    assert server.mood(emotion="c")["total"] == 3
    (server.root / "work/notes/labelled/groups.json").write_text('{"noun": "film", "groups": [')
    assert "groups.json" in server.mood(503, emotion="c")["error"]
    (server.root / "models/notes/main.joblib").write_bytes(b"damaged")
    assert "skewlab run" in server.predict("notes", 503, text=text)["error"]

    # As in a clone that has pulled only its models.
    shutil.rmtree(server.root / "work")
    shutil.rmtree(server.root / "reports")
    assert server.predict("plants", columns=PLANT)["prediction"] == "b"
    assert "soil" in server.get("/studies/plants").text
