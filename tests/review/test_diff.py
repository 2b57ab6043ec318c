import pytest

from helpers import Shell, blobs

EXPERIMENT = "small-logistic"


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    shell = Shell.workspace(tmp_path_factory.mktemp("diff") / "ws")
    shell.add("small", blobs((400, 120, 60), gap=2), "--models", "logistic", "--strategies", "smote")
    shell.run("skewlab", "run")
    shell.commit()
    return shell


@pytest.fixture
def shell(committed):
    yield committed
    committed.run("git", "checkout", "--", ".")
    committed.run("dvc", "checkout", "--force")


def test_no_change_and_no_such_revision(shell):
    assert "No change in any cell" in shell.run("skewlab", "diff", "--fail-on-regression").stdout
    assert "No table at HEAD~1" in shell.run("skewlab", "diff", "HEAD~1", "HEAD").stdout
    assert "not a revision" in shell.run("skewlab", "diff", "nowhere", status=2).stderr


def test_a_worse_model_is_a_regression_and_a_stale_table_is_no_pass(shell):
    shell.edit(
        lambda params: params["experiments"][EXPERIMENT].update(
            options={"C": 1e-6}, strategies=["none", "oversample"]
        )
    )
    assert "out of date" in shell.run("skewlab", "diff", "--fail-on-regression", status=2).stderr
    shell.run("skewlab", "run")
    said = shell.run("skewlab", "diff", "--md", "--fail-on-regression", status=1).stdout
    assert f"experiments.{EXPERIMENT}.options: unset" in said
    rows = {line.split(" | ")[0][2:]: line for line in said.splitlines() if line.startswith("| ")}
    assert "| worse |" in rows["logistic none"]
    assert "c -0." in rows["logistic none"]
    assert "| removed |" in rows["logistic smote"]
    assert "| added |" in rows["logistic oversample"]


def test_changed_test_rows_are_compared_where_they_overlap(shell):
    shell.add("small", blobs((400, 120, 60), gap=2).head(500), "--update")
    shell.run("skewlab", "run")
    said = shell.run("skewlab", "diff", "--fail-on-regression").stdout
    assert "Data changed: 580 rows before, 500 now" in said
    assert "on the 500 rows in common" in said
    assert "within noise" in said


def test_different_test_rows_are_not_comparable(shell):
    shell.add("small", blobs((400, 120, 60), gap=4, seed=1), "--update")
    shell.run("skewlab", "run")
    said = shell.run("skewlab", "diff").stdout
    assert "only 0 test rows are in both" in said
    assert "better" not in said
