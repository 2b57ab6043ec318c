"""Three tiny studies, trained by the real stages, behind the real server."""

import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager

import pandas as pd
import pytest
import requests

from helpers import Shell, blobs, class_folders, run_stages, texts
from skewlab.base.files import read_json, write_json
from skewlab.base.settings import dump_yaml
from skewlab.studies.file import TABLE
from skewlab.validation.suites import starter_suite

MARKUP = "<img src=x onerror=\"document.title='ran'\">"
FILMS = [
    {"name": "Lucky", "url": None, "rows": 2, "counts": {"c": 2}, "samples": {"c": ["so very c"]}},
    {
        "name": "푸른 등대지기",
        "url": "https://films.example/1",
        "rows": 100,
        "counts": {"c": 80, "a": 5},
        "samples": {"c": ["눈물이 난다", MARKUP]},
    },
    {"name": MARKUP, "url": "javascript:void(0)", "rows": 50, "counts": {"c": 2, "a": 45}, "samples": {}},
    {
        "name": "104857",
        "url": None,
        "rows": 30,
        "counts": {"a": 9, "c": 0},
        "samples": {"a": ["a line " * 90]},
    },
]


def write_data(root):
    """Returns each study's `data` block, and its extractors by track."""
    notes = texts()
    notes.to_csv(root / "notes.csv", index=False)
    plants = blobs((60, 30), gap=4)
    plants.assign(Soil=["clay", "sand", "peat"] * 30).to_csv(root / "plants.csv", index=False)
    folder = class_folders(root / "shop")
    paths = sorted(folder.glob("*/*.png"))
    shop = {
        "photo": [each.relative_to(folder) for each in paths],
        "label": [each.parent.name for each in paths],
    }
    # The captions say nothing of the class, so the track that reads photos is the better one.
    pd.DataFrame(shop | {"caption": notes["text"][: len(paths)]}).to_csv(folder / TABLE, index=False)
    return {
        "notes": ({"path": "notes.csv", "text": "text"}, {"main": "word_tfidf"}),
        "plants": ({"path": "plants.csv"}, {"main": "table"}),
        "shop": (
            {"path": "shop", "image": "photo", "text": "caption"},
            {"words": "word_tfidf", "looks": "thumbnail"},
        ),
    }


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    root = Shell.workspace(tmp_path_factory.mktemp("web") / "ws").root
    params = {"studies": {}, "features": {}, "experiments": {}, "stacks": {}}
    studies = write_data(root)
    for name, (data, tracks) in (studies | {"later": studies["plants"]}).items():
        params["studies"][name] = {"seed": 0, "data": data, "split": {"folds": 3}, "objective": {}}
        write_json(root / "expectations" / f"{name}.json", starter_suite(name))
        for track, extractor in tracks.items():
            key = f"{name}-{track}"
            params["features"][key] = {"study": name, "extractor": extractor}
            params["experiments"][key] = {
                "study": name,
                "features": key,
                "model": "logistic",
                "track": track,
                "options": {"C": 10},
            }
    (root / "params.yaml").write_text(dump_yaml(params))
    for name in studies:
        run_stages(root, name)
    summary = root / "reports/plants/summary.json"
    write_json(summary, read_json(summary) | {"origin": {"synthetic": True}})
    write_json(root / "work/notes/labelled/groups.json", {"noun": "film", "groups": FILMS})
    return root


class Server:
    def __init__(self, root, url, temporary):
        self.root, self.url, self.temporary = root, url, temporary

    def ask(self, method, path, status=200, **how):
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(method, self.url + path, timeout=120, **how)
        assert response.status_code == status, response.text
        return response

    def get(self, path, status=200, **how):
        return self.ask("GET", path, status, **how)

    def predict(self, study, status=200, **body):
        return self.ask("POST", f"/api/studies/{study}/predict", status, json=body).json()

    def mood(self, status=200, **body):
        return self.ask("POST", "/api/studies/notes/mood", status, json=body).json()

    def retrain(self, name):
        run_stages(self.root, name)


@contextmanager
def serving(root, temporary):
    environment = Shell(root).environment | {"TMPDIR": str(temporary)}
    command = ["skewlab", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(root, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0], temporary)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(workspace, tmp_path_factory):
    with serving(workspace, tmp_path_factory.mktemp("temporary")) as running:
        yield running


@pytest.fixture
def spare_server(workspace, tmp_path):
    """On a copy of the workspace, for a test that changes it."""
    shutil.copytree(workspace, tmp_path / "ws", symlinks=True)
    with serving(tmp_path / "ws", tmp_path) as running:
        yield running


@pytest.fixture(scope="session")
def words():
    """By class, the words that tell it; under `None`, words that all classes use."""
    used = {label: Counter(" ".join(each).split()) for label, each in texts().groupby("label")["text"]}
    shared = sorted(set.intersection(*map(set, used.values())))
    return {label: [word for word, _ in used[label].most_common(4)] for label in used} | {None: shared}


@pytest.fixture
def markup():
    return MARKUP
