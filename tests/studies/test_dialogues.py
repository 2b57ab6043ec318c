"""The dialogues study, on a made-up corpus in MSCTD's layout, with small networks."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import skewlab
from helpers import SHARED, Shell, Study, needs_shared, picture, run_stages, texts
from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data.images import open_image
from skewlab.features import faces, make_extractor
from skewlab.features.captions import Captions
from skewlab.models import make_model, network
from skewlab.models.prime import colour, prime, spatial, spectral
from skewlab.models.transformer import FineTuned
from skewlab.strategies.base import TrainingSet
from skewlab.studies import make_loader
from skewlab.training.fitting import Bench

pytestmark = pytest.mark.usefixtures("in_one_process")
SMALL_TEXT = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_IMAGE = {"model": "timm/resnet18.a1_in1k", "size": 32}
WORDS = [["table", "today"], ["awful", "hate"], ["lovely", "wonderful"]]
TINTS = [(0, 0, 120), (120, 0, 0), (0, 120, 0)]
DATA = Data(path="", loader="msctd")


def write_msctd(folder, images):
    """Half of the lines tell their sentiment, and every image does."""
    generator, made_up = random.Random(0), iter(texts((200,))["text"])
    folder.mkdir(parents=True)
    for side, count in {"train": 90, "dev": 45, "test": 45}.items():
        labels = [generator.randrange(3) for _ in range(count)]
        lines = [
            f"{generator.choice(WORDS[each]) * (generator.random() < 0.5)} {next(made_up)[:13]}"
            for each in labels
        ]
        files = {"english": lines, "german": [f"ü {line}" for line in lines], "sentiment": labels}
        files["image_index"] = [[at, at + 1, at + 2] for at in range(0, count, 3)]
        for kind, rows in files.items():
            (folder / f"{kind}_{side}.txt").write_bytes("".join(f"{row}\r\n" for row in rows).encode())
        for line, label in enumerate(labels if images else []):
            (folder / f"{side}_ende").mkdir(exist_ok=True)
            picture(generator.randrange(10**9), TINTS[label]).save(folder / f"{side}_ende/{line}.jpg")


def write_coco(folder):
    (folder / "annotations").mkdir(parents=True)
    (folder / "val2017").mkdir()
    ids = range(31)
    for each in ids:
        picture(each, TINTS[each % 3]).save(folder / f"val2017/{each}.jpg")
    captions = [
        {"image_id": each, "caption": text} for each in ids for text in (WORDS[each % 3][0], "second")
    ]
    files = {
        "captions": {
            "images": [{"id": each, "file_name": f"{each}.jpg"} for each in ids],
            "annotations": captions,
        },
        "instances": {
            "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "cat"}],
            "annotations": [{"image_id": each, "category_id": 1 + (each == 30)} for each in ids],
        },
    }
    for kind, content in files.items():
        (folder / f"annotations/{kind}_val2017.json").write_text(json.dumps(content))


def shrink(params):
    for entry in params["features"].values():
        options = entry.setdefault("options", {})
        if entry["extractor"] in ("sentence", "subwords"):
            options["model"] = SMALL_TEXT
        elif entry["extractor"] in ("siglip", "vit", "faces", "mean_face"):
            entry["extractor"] = "resnet18" if entry["extractor"] in ("siglip", "vit") else entry["extractor"]
            options.update(SMALL_IMAGE)
        elif entry["extractor"] == "coco":
            options["image"] = dict(SMALL_IMAGE)
    del params["experiments"]["dialogues-face_net"]
    params["experiments"]["dialogues-face_net_prime"]["options"].update(size=32, epochs=1)
    params["experiments"]["dialogues-roberta_fine_tuned"]["options"] = {"tuned_layers": 1, "epochs": 1}
    for entry in [*params["experiments"].values(), *params["stacks"].values()]:
        entry["strategies"] = ["none"]
        if entry["model"] == "mlp":
            entry["options"] = {"epochs": 2, "patience": None}


def built(tmp_path, monkeypatch, images, change):
    write_msctd(tmp_path / "mirror/msctd", images)
    write_coco(tmp_path / "mirror/coco")
    monkeypatch.setenv("SKEWLAB_MIRROR", str(tmp_path / "mirror"))
    shell = Shell.workspace(tmp_path / "ws")
    shell.environment["SKEWLAB_MIRROR"] = str(tmp_path / "mirror")
    shell.run("skewlab", "add", "dialogues")
    shell.edit(change)
    run_stages(shell.root, "dialogues")
    return shell, shell.table("dialogues").set_index("experiment")


def test_every_image_and_fusion_path_runs_on_the_official_layout(tmp_path, monkeypatch):
    # Made-up pictures have no faces, so two in three are given a box or two.
    boxes = [(0, 0, 40, 40), (8, 20, 40, 52)]
    monkeypatch.setattr(faces, "find_faces", lambda image: boxes[: sum(image.tobytes()) % 3])
    shell, table = built(tmp_path, monkeypatch, True, shrink)
    assert table.index[table["status"] != "ok"].tolist() == ["glove"]
    assert "nlp.stanford.edu" in table.loc["glove", "reason"]
    assert (table.loc[["scene", "faces_and_scene", "concatenated", "late_fusion"], "accuracy"] > 0.75).all()
    assert "model-labelled captions" in table.loc["coco_balanced", "notes"]
    summary = json.loads(shell.read("reports/dialogues/summary.json"))
    assert summary["image_gain"]["low"] > 0 and any("The image helps" in each for each in summary["verdict"])
    page = shell.read("reports/dialogues/index.html")
    assert all(
        title in page
        for title in ("Labels per split", "Words per text", "Images per dialogue", "Faces per image")
    )

    monkeypatch.chdir(shell.root)
    model = skewlab.load("dialogues")
    picture(1, TINTS[2]).save(path := tmp_path / "new.jpg")
    assert model.predict_file(path)["prediction"].tolist() == ["positive"]
    assert len(model.predict(pd.DataFrame({"text": ["awful", ""]}))) == 2


def test_without_images_their_cells_say_where_to_get_them(tmp_path, monkeypatch):
    def few(params):
        params["features"] = {
            key: params["features"][key] for key in ("dialogues-word_tfidf", "dialogues-scene")
        }
        params["experiments"] = {
            key: params["experiments"][key] for key in ("dialogues-svm_embedding", "dialogues-scene")
        }
        slots = {"first": "experiments/dialogues-svm_embedding", "second": "experiments/dialogues-scene"}
        late = {"study": "dialogues", "model": "late_fusion"} | slots
        later = late | {"second": "experiments/dialogues-late"}
        params["stacks"] = {"dialogues-late": late, "dialogues-later": later}

    shell, table = built(tmp_path, monkeypatch, False, few)
    assert table.loc["svm_embedding", "accuracy"].item() > table.loc["majority", "accuracy"].item()
    missing = table.loc[["scene", "late", "later"]]
    assert (missing["status"] == "not_applicable").all()
    assert missing["reason"].str.contains("XL2248/MSCTD").all()
    # Once for the images' cells, and once for the stacks on them.
    section = shell.read("reports/dialogues/index.html").partition("Cells that did not run")[2]
    assert section.partition("</table>")[0].count("XL2248/MSCTD") == 2


def test_earlier_turns_stay_in_their_dialogue_and_missing_frames_are_refused(tmp_path, monkeypatch):
    write_msctd(tmp_path / "msctd", True)
    monkeypatch.setenv("SKEWLAB_MIRROR", str(tmp_path))
    table = make_loader(DATA).load(tmp_path, DATA, tmp_path).table
    first, second = table["text"].iloc[:2]
    assert table["earlier"].iloc[:4].tolist() == ["", first, f"{first}\n{second}", ""]
    (tmp_path / "msctd/dev_ende/7.jpg").unlink()
    with pytest.raises(SkewlabError, match="lacks 1 of the 45 dev images"):
        make_loader(DATA).load(tmp_path, DATA, tmp_path)


def test_fine_tuning_resumes_in_mid_epoch_to_the_same_weights(tmp_path, monkeypatch):
    study = Study(texts((24, 24)), text="text")
    data = Bench(
        [study.block("subwords", model=SMALL_TEXT, max_tokens=12)], np.arange(48), study.labels
    ).training_set(0, False)
    model = make_model("fine_tuned", {"tuned_layers": 1, "batch_size": 8, "epochs": 1})
    undisturbed, tensor, steps = model.fit(data), FineTuned.tensor, []

    def dying(self, X, random):
        steps.append(len(X))
        if len(steps) == 4:
            raise KeyboardInterrupt
        return tensor(self, X, random)

    monkeypatch.setattr(FineTuned, "tensor", dying)
    monkeypatch.setitem(network.WORTH_SAVING, True, 0)
    with pytest.raises(KeyboardInterrupt):
        model.fit(data := data.changed(cache=tmp_path))
    resumed = model.fit(data)
    assert len(steps) == 4 + 3
    assert all(map(np.array_equal, resumed.weights, undisturbed.weights))


def test_a_filter_and_balancing_keep_neutral_captions_from_drowning_the_rest():
    generator = np.random.default_rng(0)
    y, captioned = np.repeat([0, 1], 100), np.repeat([0, 1], [380, 20])
    images, captions = (generator.normal(gap * captioned[:, None], 1, (400, 2)) for gap in (1.2, 4))
    X = np.hstack([generator.normal(gap * y[:, None], 1, (200, 2)) for gap in (1.2, 4)])
    data = TrainingSet(X, y, ["neutral", "glad"], 0, about=Captions(images, captions))
    plain, mended = (
        make_model("caption_taught", each).fit(data) for each in ({}, {"confidence": 0.9, "balance": True})
    )
    recalls = [each.probabilities(X[y == 1, :2]).argmax(axis=1).mean() for each in (plain, mended)]
    assert recalls[0] < 0.5 < 0.7 < recalls[1]


def test_coco_gives_the_first_caption_of_each_picture_of_people(tmp_path):
    write_coco(tmp_path)
    assert (
        make_extractor("coco", {"folder": str(tmp_path)}).people()["text"].tolist()
        == ["table", "awful", "lovely"] * 10
    )


@pytest.mark.parametrize("change", [spectral, spatial, colour, prime])
def test_prime_changes_a_picture_and_leaves_it_recognisable(change):
    image = np.asarray(picture(0), np.float32)
    changed = [change(image, np.random.default_rng(seed)) for seed in range(8)]
    assert all(
        each.shape == image.shape and np.corrcoef(each.ravel(), image.ravel())[0, 1] > 0.7 for each in changed
    )
    assert np.mean(abs(np.stack(changed) - image)) > 0.5
    assert np.array_equal(changed[0], change(image, np.random.default_rng(0)))


def test_mtcnn_finds_no_face_in_a_pattern():
    assert faces.find_faces(picture(0)) == faces.find_faces(picture(1, size=(300, 1))) == []


@needs_shared
def test_mtcnn_finds_real_faces_and_their_crops_are_kept(tmp_path, monkeypatch):
    paths = [*map(str, sorted((SHARED / "mvsa/images").iterdir())[:12])]
    with faces.crops_of(paths, tmp_path) as crops:
        assert any(crops) and not all(crops)
    monkeypatch.delattr(faces, "find_faces")
    with faces.crops_of(paths, tmp_path) as again:
        assert again == crops and open_image(max(crops)[0]).size == (112, 112)
