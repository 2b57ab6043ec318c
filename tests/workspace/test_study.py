"""A user's table from `init` to `predict`, through the real commands and DVC."""

import csv
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import skewlab
from helpers import Shell, blobs, prepared, texts
from skewlab.base.params import Params
from skewlab.workspace.proposal import propose

NASTY = {"a": "=cmd()", "b": "<script>alert(1)</script>", "c": "50%_&|"}
QUICK = ("--models", "logistic", "--strategies", "smote,threshold")


def reviews():
    frame = texts()
    frame.loc[:5, "label"] = "b"  # wrong labels, for the report to quote
    return frame.assign(text="=2+<img src=x> " + frame["text"], label=frame["label"].map(NASTY))


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = Shell.workspace(tmp_path_factory.mktemp("study") / "a folder")
    shell.add("mail", reviews(), "--text", "text", *QUICK)
    shell.printed = shell.run("skewlab", "run", "mail").stdout
    shell.commit()
    return shell


def test_the_table_is_printed_and_saved(shell):
    table = shell.table("mail")
    assert table["strategy"].tolist() == ["none", "none", "smote", "threshold"]
    assert table["experiment"][0] == "majority"
    assert set(table["test_set"]) == {"test"}
    (best,) = table[table["recommended"]].itertuples()
    assert best.validation == table["validation"].max()
    assert best.macro_f1_low < best.macro_f1 < best.macro_f1_high
    assert best.macro_f1 > 0.9
    assert f"{best.macro_f1:.3f}" in shell.printed
    assert str(shell.root / "reports/mail/index.html") in shell.printed
    assert 'href="mail/index.html"' in shell.read("reports/index.html")


def test_a_second_run_does_nothing(shell):
    assert "Running" not in shell.run("dvc", "repro").stdout
    assert shell.run("git", "status", "--short").stdout == ""


def test_plain_dvc_on_one_core_and_a_shuffled_file_gives_the_same_bytes(shell, tmp_path):
    other = Shell.workspace(tmp_path / "other")
    other.environment["SKEWLAB_CORES"] = "1"
    other.add("mail", reviews().sample(frac=1, random_state=0), "--text", "text", *QUICK)
    other.run("dvc", "repro")
    assert other.read("reports/mail/table.csv") == shell.read("reports/mail/table.csv")


def test_users_text_stays_text(shell):
    for page in ("index.html", "data_docs/rows.html", "data_docs/split.html", "../index.html"):
        html = shell.read(f"reports/mail/{page}")
        assert not re.search(r"<script|<img src=x|(src|href)=.http", html), page
    assert "&lt;img src=x&gt;" in shell.read("reports/mail/index.html")
    for name in ("table.csv", "predictions.csv"):
        assert not any(
            cell.startswith("=")
            for row in csv.reader(io.StringIO(shell.read(f"reports/mail/{name}")))
            for cell in row
        )
    assert r"50\%\_\&\textbar{}" in shell.read("reports/mail/table.tex")
    assert r"\<script\>" in shell.read("reports/mail/table.md")


def test_predict_from_the_command_line_and_from_python(shell, tmp_path):
    new = reviews().iloc[[50, 130, 170]].rename(columns={"text": "TEXT"})
    new.to_csv(tmp_path / "new.csv", index=False, sep=";")
    printed = pd.read_csv(io.StringIO(shell.run("skewlab", "predict", "mail", tmp_path / "new.csv").stdout))
    assert printed["prediction"].tolist() == ["'=cmd()", NASTY["b"], NASTY["c"]]
    assert printed["TEXT"].tolist() == ("'" + new["TEXT"]).tolist()
    model = skewlab.load("mail", shell.root)
    predicted = model.predict(new)
    assert predicted["prediction"].equals(new["label"].rename("prediction"))
    assert np.allclose(predicted.filter(like="p_"), printed.filter(like="p_"), atol=1e-6)
    assert len(model.pipeline("main").model.fitted_on) == len(reviews())
    assert model.predict(new.head(0)).columns.equals(predicted.columns)


def test_dvc_experiments_metrics_and_plots(shell):
    shell.run("dvc", "exp", "run", "--temp", "-n", "other", "-S", "studies.mail.seed=3")
    changes = json.loads(shell.run("dvc", "metrics", "diff", "HEAD", "other", "--json", "--all").stdout)
    assert changes["reports/mail/metrics.json"]["test.recommended.calibration_error"]["diff"] != 0
    plots = json.loads(shell.run("dvc", "plots", "diff", "HEAD", "other", "--json").stdout)
    assert len(plots["data"]) == 4
    assert not plots.get("errors")
    assert "studies.mail.seed: 0 -> 3" in shell.run("skewlab", "diff", "HEAD", "other").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run mial", "Did you mean 'mail'"),
        ("predict mail nowhere.csv", "nowhere.csv is not a file"),
        ("add digit", "Did you mean 'digits'"),
        ("add mail --data ../mail.csv --label label", "exists"),
        ("add x;y --data ../mail.csv --label label", "cannot be a name"),
        ("add new --data ../mail.csv --label label --text text --models logistc", "Did you mean 'logistic'"),
        ("add new --data ../mail.csv --label label --text text --metric recall", "Name it as `positive`"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(shell, arguments, message):
    said = shell.run("skewlab", *arguments.split(), status=1).stderr
    assert message in said
    assert said.count("\n") == 1
    assert shell.run("git", "status", "--short").stdout == ""


def test_mixed_columns_a_crashing_cell_and_its_retry(tmp_path):
    shell = Shell.workspace(tmp_path / "ws")
    (tmp_path / "flaky.py").write_text(
        "import os\nfrom imblearn.over_sampling import RandomOverSampler\n"
        "class Flaky(RandomOverSampler):\n"
        "    def fit_resample(self, X, y):\n"
        "        assert 'MENDED' in os.environ, 'out of luck'\n"
        "        return super().fit_resample(X, y)\n"
    )
    shell.environment["PYTHONPATH"] = f"{tmp_path}:{shell.environment.get('PYTHONPATH', '')}".rstrip(":")
    frame = blobs().assign(
        city=np.resize(["Lyon", "oslo", "Oslo", ""], 215), w=lambda rows: rows["w"].where(rows["x"] < 1)
    )
    shell.add("mixed", frame, "--models", "logistic", "--strategies", "flaky.Flaky,smote,focal")
    failed = shell.run("skewlab", "run", status=1)
    assert "1 of 4 cells failed" in failed.stderr
    assert "out of luck" in failed.stdout
    assert shell.table("mixed")["status"].tolist() == ["ok", "ok", "failed", "ok", "not_applicable"]
    shell.environment["MENDED"] = "1"
    shell.run("skewlab", "run")
    assert shell.table("mixed")["status"][2] == "ok"
    unseen = pd.DataFrame({"w": [None], "x": [0], "y": [6], "z": [0], "city": ["Quito"]})
    assert skewlab.load("mixed", shell.root).predict(unseen)["prediction"].tolist() == ["c"]


def test_invalid_data_stops_training_and_no_old_table_is_shown(tmp_path):
    shell = Shell.workspace(tmp_path / "ws")
    shell.add("empty", blobs().head(0))
    shell.add("one", blobs((40,)))
    shell.add("fine", blobs(), *QUICK)
    said = shell.run("skewlab", "run", status=1)
    assert "too few labelled rows" in said.stderr
    assert "fine" in said.stdout
    for name in ("empty", "one"):
        assert "needs two classes or more" in shell.read(f"reports/{name}/data_docs/rows.html")
        assert not (shell.root / "work" / name / "experiments").exists()

    frame = blobs()
    frame.loc[7:9, "label"] = "<b>new"
    shell.add("fine", frame, "--update")
    said = shell.run("skewlab", "run", "fine", status=1)
    assert re.search(r"A label is new.*\n.*3 of 215 rows fail\n.*\n +9 +<b>new", said.stderr)
    assert said.stdout == ""
    assert "<b>new" not in shell.read("reports/fine/data_docs/rows.html")


def test_columns_beside_the_text_get_a_track_of_their_own():
    frame = texts().assign(stars=lambda rows: np.resize([1, 2, 3, 4, 5], len(rows)))
    blocks = propose("own", *prepared(frame, text="text"), (), (), ())
    study = {"seed": 0, "data": {"path": "", "text": "text"}, "split": {}, "objective": {}}
    params = Params.parse(blocks | {"studies": {"own": study}}, "")
    tracks = {key: matrix.track for key, matrix in params.matrices.items() if matrix.track != "main"}
    assert tracks == {"own-columns": "with_columns", "own-with_columns": "with_columns"}
    assert params.stacks["own-with_columns"].inputs == ("experiments/own-stack", "experiments/own-columns")
    assert "own-table" not in propose("own", *prepared(texts(), text="text"), (), (), ())["features"]
