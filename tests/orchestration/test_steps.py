"""What the tasks do, run one by one without Airflow."""

import pytest

from graph.lab import Lab, a_run, ended
from skewlab.base.errors import REFUSED, SkewlabError
from skewlab.orchestration.overrides import overridden
from skewlab.orchestration.run import Form

BRANCH = "skewlab-results/tiny"


def up_to_date(lab):
    return {name: {"status": "up_to_date", "entry": entry} for name, entry in lab.recorded.items()}


def refusal(process):
    status, output = ended(process)
    assert status == REFUSED and "Traceback" not in output, output
    return output


def test_overrides_in_a_checkout_run_its_committed_code_and_rebuild_with_dvc_alone(built, tmp_path):
    (built.root / "tasks/skewlab").unlink()
    code = built.own_code(built.root / "tasks")
    built.commit()
    (built.root / "private.txt").write_text("not for a commit")
    run = built.step("start", a_run(strategies=["threshold"], experiments=["logistic"]))
    (code / "stages/train.py").write_text("raise SystemExit('edited after the run began')")
    records = up_to_date(built)
    for stage in ("train@tiny-logistic", "report@tiny", "refit@tiny", "check@tiny"):
        earlier = {name: record for name, record in records.items() if record["status"] == "ran"}
        records[stage] = built.step("stage", run, stage=stage, records=earlier)
    assert BRANCH in built.step("finish", run, records=records)["summary"]
    assert len(built.ok("git", "worktree", "list").splitlines()) == 1
    assert '"strategies":["threshold"]' in built.ok("git", "log", "-1", BRANCH)

    clone = Lab(tmp_path / "clone")
    built.ok("git", "clone", "--quiet", "--branch", BRANCH, ".", clone.root)
    clone.code, committed = clone.root / "tasks", clone.table
    assert "threshold" in committed and not (clone.root / "private.txt").exists()
    clone.ok("dvc", "cache", "dir", "--local", built.root / ".dvc/cache")
    clone.ok("dvc", "checkout")
    assert not clone.stale
    clone.ok("dvc", "repro", "-sf", "train@tiny-logistic", "report@tiny")
    assert clone.table == committed


def test_results_are_committed_once_and_pushed_and_never_on_the_users_branch(built, tmp_path):
    built.ok("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    head, run = built.ok("git", "rev-parse", "HEAD"), a_run(commit=True, push=True)
    for _ in ("a try", "its retry"):
        assert "were pushed" in built.step("finish", run, records=up_to_date(built))["summary"]
    assert built.ok("git", "rev-parse", "HEAD") == built.ok("git", "rev-parse", f"{BRANCH}~") == head
    assert "in sync" in built.ok("dvc", "status", "--cloud")
    built.ok("git", "symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
    assert "is checked out" in refusal(built.start_step("finish", run, records=up_to_date(built)))


def test_a_run_whose_inputs_changed_at_the_end_fails_and_shows_no_old_report(built):
    with built.params() as params:
        params["experiments"]["tiny-logistic"]["strategies"] = ["none"]
    output = refusal(built.start_step("finish", a_run(), records=up_to_date(built)))
    assert "train@tiny-logistic is out of date" in output
    assert {path.name for path in built.root.glob(".skewlab/runs/**/*.html")} == {"rows.html", "split.html"}


def test_edited_data_is_taken_in_unless_the_run_must_leave_the_files_alone(built):
    with (built.root / "data/tiny/source.csv").open("a") as file:
        file.write("0.5,0.5,ok\n")
    assert "dvc repro data/tiny/source.csv.dvc" in refusal(built.start_step("start", a_run(seed=1)))
    built.step("start", a_run())
    assert built.stale == {"prepare@tiny"}


def test_workers_need_a_remote(fresh):
    assert "dvc remote add" in refusal(fresh.start_step("start", a_run() | {"cluster": True}))


def test_a_chosen_stack_keeps_the_experiment_that_it_reads(fresh):
    with fresh.params() as params:
        inputs = {"first": "features/tiny-table", "second": "experiments/tiny-logistic"}
        params["stacks"]["tiny-both"] = {"study": "tiny", "model": "logistic", **inputs}
    text = overridden(fresh.root, "tiny", Form(experiments=["both"], strategies=[" smote", ""]))
    (fresh.root / "params.yaml").write_text(text)
    with fresh.params() as params:
        assert list(params["experiments"]) == ["tiny-logistic"]
        assert params["experiments"]["tiny-logistic"]["strategies"] == ["none", "class_weight"]
        assert params["stacks"]["tiny-both"]["strategies"] == ["smote"]


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"experiments": ["logistc"]}, "Did you mean 'logistic'"),
        ({"strategies": ["smot"]}, "Did you mean 'smote'"),
        ({"strategies": ["subprocess.Popen"]}, "belongs in params.yaml"),
        ({"seed": -1}, "greater than or equal to 0"),
        ({"sead": 1}, "Did you mean 'seed'"),
    ],
)
def test_a_bad_form_is_named(unbuilt, form, said):
    with pytest.raises(SkewlabError, match=said):
        overridden(unbuilt.root, "tiny", Form.parse(form, "The form"))
