"""Small data sets, a study run in memory, and a workspace driven through the real commands."""

import importlib
import os
import random
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from ruamel.yaml import YAML

from skewlab.base.params import Data, Experiment, Objective, Params, Splitting
from skewlab.data.read import as_strings
from skewlab.data.rows import class_codes, prepare_rows
from skewlab.data.split import make_split
from skewlab.evaluation.metrics import Goal
from skewlab.evaluation.table import build_table
from skewlab.features import make_extractor
from skewlab.features.base import Block
from skewlab.training.fitting import Labels
from skewlab.training.matrix import Trainer, trials_of
from skewlab.workspace.graph import read_stages
from skewlab.workspace.running import stage_module

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real data in ../shared/data")


def blobs(sizes=(150, 45, 20), gap=1.6, seed=0):
    """Classes a, b, c, ... as overlapping clouds in four columns."""
    generator = np.random.default_rng(seed)
    y = np.repeat(range(len(sizes)), sizes)
    X = generator.normal(size=(len(y), 4)) + gap * np.eye(4)[y]
    frame = pd.DataFrame(X.round(4), columns=list("wxyz")).assign(label=[chr(97 + label) for label in y])
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def texts(sizes=(120, 40, 20), seed=0):
    """Ten random words a text, three of which tell the class."""
    generator = random.Random(seed)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(200)]
    rows = []
    for label, size in enumerate(sizes):
        for _ in range(size):
            chosen = generator.sample(words[40:], 7) + generator.sample(words[8 * label : 8 * label + 8], 3)
            rows.append({"text": " ".join(generator.sample(chosen, 10)), "label": chr(97 + label)})
    return pd.DataFrame(rows)


def picture(seed, tint=(0, 0, 0), size=(48, 64)):
    patches = np.random.default_rng(seed).integers(0, 130, (6, 5, 3)) + tint
    return Image.fromarray(patches.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)


def class_folders(folder, sizes=(24, 12)):
    for label, (name, tint) in enumerate({"red": (120, 0, 0), "blue": (0, 0, 120)}.items()):
        (folder / name).mkdir(parents=True)
        for number in range(sizes[label]):
            picture(1000 * label + number, tint).save(folder / name / f"{number}.png")
    return folder


def prepared(frame, **data):
    return prepare_rows(as_strings(frame), Data(path="", **data))


class Study:
    """The layers between the stages, without files."""

    def __init__(self, frame, splitting=(), objective=(), seed=0, **data):
        self.rows, self.profile = prepared(frame, **data)
        self.split = make_split(self.rows, self.profile, Splitting(**dict(splitting)), seed)
        y, classes = class_codes(self.rows, self.profile), self.profile.classes
        self.labels = Labels(self.rows["id"].to_numpy(), y, self.split.group, classes)
        self.goal = Goal.of(Objective(**dict(objective)), classes, np.bincount(y))

    def block(self, extractor=None, **options):
        made = make_extractor(extractor or ("word_tfidf" if "text" in self.rows else "table"), options)
        return Block(made.extract(self.rows[made.columns(self.profile)], None), made.learner)

    def train(self, *strategies, model="logistic", trials=None, **settings):
        matrix = Experiment(study="s", features="f", model=model, strategies=strategies, **settings)
        trials = trials or trials_of([self.block()], self.split)
        return Trainer(matrix, trials, self.labels, self.goal, 0).run("Training")

    def table(self, *strategies, **settings):
        """By strategy, with the majority row as `majority`."""
        outcomes = {"model": self.train(*strategies, **settings)}
        entries = build_table(outcomes, {"model": "main"}, self.split, self.labels.y, self.goal, 0)
        rows = [entry.as_row(self.labels.classes) for entry in entries]
        return dict(zip(["majority", *strategies], rows, strict=True))


def run_stages(root, name):
    """A study's stages in this process, without DVC, which spares each its imports."""
    params = Params.read(root)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKEWLAB_CORES", "1")
        patch.chdir(root)
        for stage in read_stages(root, params).values():
            if stage.study == name:
                importlib.import_module(stage_module(stage.kind, params.study(name).ranks)).run(
                    root, params, stage.key
                )


class Shell:
    """Runs commands in a folder, as a person with the virtual environment active would."""

    def __init__(self, root):
        self.root = root
        self.environment = {
            key: value for key, value in os.environ.items() if not key.startswith(("SKEWLAB", "TF_"))
        }
        self.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        for role in ("AUTHOR", "COMMITTER"):
            self.environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"}

    @classmethod
    def workspace(cls, root):
        cls(root.parent).run("skewlab", "init", root)
        return cls(root)

    def run(self, *command, status=0):
        done = subprocess.run(
            [*map(str, command)], cwd=self.root, env=self.environment, capture_output=True, text=True
        )
        said = done.stdout + done.stderr
        assert done.returncode == status if status is not None else done.returncode, said
        assert "Traceback" not in said, said
        return done

    def add(self, name, frame, *options, **how):
        frame.to_csv(path := self.root.parent / f"{name}.csv", index=False)
        return self.run("skewlab", "add", name, "--data", path, "--label", "label", *options, **how)

    def edit(self, change):
        yaml = YAML()
        params = yaml.load(self.root / "params.yaml")
        change(params)
        yaml.dump(params, self.root / "params.yaml")

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Results")

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def table(self, name):
        return pd.read_csv(self.root / "reports" / name / "table.csv", keep_default_na=False, na_values=[""])
