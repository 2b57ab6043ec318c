import functools
import http.server
import io
import json
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import SHARED, Shell, class_folders, needs_shared, picture
from skewlab.base.params import Data
from skewlab.base.settings import read_yaml
from skewlab.features import image, make_extractor
from skewlab.models import make_model, network
from skewlab.strategies.base import TrainingSet
from skewlab.studies import BUILT_IN, load_rows, make_loader
from skewlab.studies.covers import snapshot
from skewlab.studies.covers.labels import Book

pytestmark = pytest.mark.usefixtures("in_one_process")
COVERS = read_yaml(BUILT_IN["covers"])["studies"]["covers"]["data"]


def covers_data(loader="goodbooks_covers", **options):
    return Data(**COVERS | {"loader": loader, "options": COVERS["options"] | options})


def test_the_top_shelf_wins_and_strict_skips_genres(tmp_path):
    books = [Book("1", "T", "A", shelves={"to-read": 99, "horror": 9, "sad": 4, "grief": 3}, cover=tmp_path)]
    loaded = make_loader(covers_data()).labelled(books, {})
    assert loaded.table["label"].tolist() == loaded.too_small == ["fear"]
    assert json.loads(loaded.table["scores"].iloc[0]) == {"fear": 9, "sadness": 7}
    assert loaded.origin["tables"][0]["rows"] == [["fear", "horror", 1, "100.0%"]]
    assert make_loader(covers_data(strict=True)).labelled(books, {}).table["label"].tolist() == ["sadness"]


def test_a_snapshot_without_shelves_uses_genres_and_reviews(tmp_path, monkeypatch):
    from skewlab.crawl.snapshot import Snapshot

    book = {"title": "T", "authors": [], "blurb": None, "shelves": {}}
    records = {
        "books": [book | {"id": "1", "genres": ["Horror"]}, book | {"id": "2", "genres": ["Fiction"]}],
        "reviews": [
            {"book_id": "2", "text": text} for text in ("It made me cry.", "Not funny", "It isn't funny")
        ],
    }
    manifest = {"tables": {}, "source": "goodreads", "synthetic": True}
    saved = Snapshot(tmp_path, manifest, records, {"1": tmp_path, "2": tmp_path})
    monkeypatch.setattr(snapshot, "read_snapshot", lambda path: saved)
    data = covers_data("goodreads_snapshot")
    loaded = make_loader(data).load(tmp_path, data, tmp_path)
    assert loaded.table["label"].tolist() == ["fear", "sadness"]
    assert "genres and review text" in loaded.origin["notes"][0]


def test_without_a_mirror_the_files_and_covers_are_fetched_once(tmp_path, monkeypatch):
    monkeypatch.delenv("SKEWLAB_MIRROR", raising=False)
    (site := tmp_path / "site" / "books_xml").mkdir(parents=True)
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=site.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        files = {
            "books.csv": f"goodreads_book_id,title,authors,image_url\n1,One,A,{url}/1.jpg\n"
            f"2,Two,B,{url}/nophoto/x.png\n3,Three,C,{url}/3.jpg\n",
            "tags.csv": "tag_id,tag_name\n1,sad\n2,to-read\n",
            "book_tags.csv": "goodreads_book_id,tag_id,count\n1,1,5\n2,1,5\n3,2,5\n",
        }
        for name, text in files.items():
            (site.parent / name).write_text(text)
        picture(0).save(site.parent / "1.jpg")
        with zipfile.ZipFile(site / "books_xml.zip", "w") as archive:
            archive.writestr(
                "books_xml/1.xml",
                "<r><book><description><![CDATA[A <b>loss</b> &amp; more]]></description></book></r>",
            )
        data = covers_data(url=url, rate=50, min_class_rows=0)
        for _ in range(2):
            rows, _ = load_rows(tmp_path, data, tmp_path / "cache")
        server.shutdown()
    assert rows[["label", "text"]].to_numpy().tolist() == [["sadness", "One\nA loss & more"]]
    assert [path for path in asked if path.endswith(("jpg", "png", "books.csv"))] == ["/books.csv", "/1.jpg"]


@needs_shared
def test_the_default_shelves_on_the_real_covers(tmp_path, monkeypatch):
    monkeypatch.setenv("SKEWLAB_MIRROR", str(SHARED))
    labels = make_loader(covers_data()).load(tmp_path, covers_data(), tmp_path).table["label"]
    assert labels.value_counts().to_dict() == {"happiness": 796, "fear": 481, "sadness": 155}


def test_class_folders_from_add_to_predict(tmp_path):
    shell, folder = Shell.workspace(tmp_path / "ws"), class_folders(tmp_path / "photos")
    (folder / "red/cut.png").write_bytes(b"\x89PNG")
    options = ("--features", "thumbnail", "--strategies", "oversample")
    assert (
        "1 rows whose image is missing or broken"
        in shell.run("skewlab", "add", "colours", "--data", folder, *options).stdout
    )
    shell.run("skewlab", "run")
    assert shell.table("colours")["macro_f1"].max() == 1
    assert shell.read("reports/colours/index.html").count("data:image/jpeg") >= 10

    (tmp_path / "new.csv").write_text("image\nphotos/blue/0.png\n")
    for given, expected in {
        folder / "red/0.png": ["red"],
        folder / "blue": ["blue"] * 12,
        tmp_path / "new.csv": ["blue"],
    }.items():
        printed = shell.run("skewlab", "predict", "colours", given).stdout
        assert pd.read_csv(io.StringIO(printed))["prediction"].tolist() == expected
    assert (
        "is not a whole image"
        in shell.run("skewlab", "predict", "colours", folder / "red/cut.png", status=1).stderr
    )


def test_a_frozen_backbone_embeds_only_new_images(tmp_path, monkeypatch):
    rows = pd.DataFrame({"image": sorted(map(str, class_folders(tmp_path / "photos").glob("*/*")))})
    extractor, read = make_extractor("resnet18", {"size": 64}).pinned(), []
    first = extractor.extract(rows.head(35), tmp_path)
    monkeypatch.setattr(
        image, "pixels", lambda paths, size, real=image.pixels: read.extend(paths) or real(paths, size)
    )
    cached = extractor.extract(rows, tmp_path)
    assert read == rows["image"].tolist()[35:]
    assert np.array_equal(cached[:35], first)
    assert np.array_equal(cached, extractor.extract(rows, None))
    unit = (cached - cached.mean(axis=0)) / np.linalg.norm(
        cached - cached.mean(axis=0), axis=1, keepdims=True
    )
    assert (unit[:12] @ unit[:12].T).mean() > 0 > (unit[:12] @ unit[12:].T).mean()


@pytest.mark.parametrize("pretrained", [True, False])
def test_a_convnet_learns_and_resumes_to_the_same_weights(tmp_path, monkeypatch, pretrained):
    paths = sorted(class_folders(tmp_path / "photos", (16, 16)).glob("*/*"))
    data = TrainingSet(
        np.array([[str(path)] for path in paths], object), np.repeat([0, 1], 16), ["blue", "red"], 0
    )
    model = make_model(
        "convnet",
        {
            "backbone": "resnet18",
            "size": 64,  # at 32, the last batch norms see one value an image, and never settle
            "epochs": 8,
            "patience": None,
            "batch_size": 16,
            "pretrained": pretrained,
            "learning_rate": 0.001,
        },
    )
    whole = model.fit(data).probabilities(data.X)
    assert (whole.argmax(axis=1) == data.y).mean() > 0.9
    if not pretrained:
        return
    epochs, batches = [], type(model).batches

    def interrupted(self, *arguments):
        epochs.append(None)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return batches(self, *arguments)

    monkeypatch.setitem(network.WORTH_SAVING, False, 0)
    monkeypatch.setattr(type(model), "batches", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.fit(replace(data, cache=tmp_path))
    assert np.array_equal(model.fit(replace(data, cache=tmp_path)).probabilities(data.X), whole)
    assert len(epochs) == 3 + 7  # it resumes after the last step of the second epoch
