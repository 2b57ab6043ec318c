"""Nothing partial is published as complete, and a rerun gives the table of an undisturbed run."""

import compileall
import os
import random
import signal
import sys
import time

import psutil
import pytest

from graph.lab import a_run, ended, is_alive, kill_tree, wait_for
from skewlab.base.errors import REFUSED

TRAIN, OTHER = "train@tiny-logistic", "train@tiny-naive_bayes"
TIMED_TASK = """
import sys
from airflow.sdk.execution_time.timeout import timeout
from skewlab.orchestration.operators import CommandOperator
from skewlab.workspace import Workspace

with timeout(3600):
    CommandOperator(task_id="task", workspace=Workspace.find()).python("dvc", ["repro", "-sf", sys.argv[1]])
"""


def test_a_kill_in_any_stage_and_a_full_disk_keep_finished_stages(fresh, undisturbed):
    waiting = set(undisturbed.recorded)
    assert len(waiting) == 9
    for stage in waiting:
        fresh.plan(stage, "kill")
    fresh.plan(OTHER, "fill")
    while waiting:
        kept = fresh.recorded
        status, output = fresh.run("skewlab", "run")
        struck = {stage for stage in waiting if not (fresh.faults / stage).exists()}
        assert status != 0 and struck and "Traceback" not in output
        for stage in struck:
            assert ("File too large" if stage == OTHER else f"{stage} was killed") in output
            assert stage not in fresh.recorded
        assert not [name for name in kept if f"Running stage '{name}'" in output]
        assert kept.items() <= fresh.recorded.items()
        waiting -= struck
    fresh.ok("skewlab", "run")
    assert fresh.table == undisturbed.table
    assert not fresh.stale
    assert not [*fresh.root.glob("work/**/*.partial"), *fresh.root.glob("models/*.partial")]


@pytest.mark.parametrize(
    ("command", "how"),
    [(["dvc", "repro", "-sf"], signal.SIGKILL), ([sys.executable, "-c", TIMED_TASK], signal.SIGALRM)],
    ids=["dvc dies", "task times out"],
)
def test_no_orphan_goes_on_writing(built, undisturbed, command, how):
    built.plan(TRAIN, "hold")
    parent = built.start(*command, TRAIN)
    stage = built.reached(TRAIN)
    parent.send_signal(how)
    wait_for(lambda: not is_alive(stage), "the stage to end")
    status, output = ended(parent)
    assert status != 0 and (how == signal.SIGKILL or "AirflowTaskTimeout" in output)
    assert not (built.root / "work/tiny/experiments/tiny-logistic").exists()
    built.ok("dvc", "repro")
    assert built.table == undisturbed.table


def test_dvc_ends_with_the_run_that_started_it(fresh):
    fresh.plan("prepare@tiny", "hold")
    parent = fresh.start("skewlab", "run")
    fresh.reached("prepare@tiny")
    family = psutil.Process(parent.pid).children(recursive=True)
    parent.kill()
    wait_for(lambda: not any(is_alive(each.pid) for each in family), "DVC to end")
    assert "Running stage 'validate" not in ended(parent)[1]
    fresh.ok("skewlab", "run")


def test_siblings_that_finish_together_are_all_recorded(built):
    with built.params() as params:
        for number in range(4):
            params["features"][f"more{number}"] = {"study": "tiny", "extractor": "table"}
    stages = [f"features@more{number}" for number in range(4)]
    built.variables["SKEWLAB_CORES"] = "4"
    for stage in stages:
        built.plan(stage, "hold")
    tasks = [built.start_step("stage", a_run(), stage=stage) for stage in stages]
    for act in (built.reached, built.release):
        for stage in stages:
            act(stage)
    assert [ended(task)[0] for task in tasks] == [0] * 4
    assert set(stages) <= set(built.recorded) - built.stale


def test_a_task_and_a_manual_repro_never_share_a_stage(built, undisturbed):
    built.plan(TRAIN, "hold")
    first = built.start_step("stage", a_run(force=True), stage=TRAIN)
    built.reached(TRAIN)
    for second in (built.start("dvc", "repro"), built.start_step("stage", a_run(), stage=TRAIN)):
        status, output = ended(second)
        assert status not in (0, REFUSED)  # Airflow tries again
        assert "is busy" in output or "Unable to acquire lock" in output
        assert "Traceback" not in output
    built.release(TRAIN)
    assert ended(first)[0] == 0
    assert not built.stale and built.table == undisturbed.table


@pytest.mark.parametrize("edited", ["studies.tiny.seed", "models/classic.py"])
def test_an_edit_in_mid_stage_is_not_recorded_as_built(built, edited):
    code = built.own_code(built.folder / "code")
    built.ok("skewlab", "init", ".")
    entry = built.recorded[TRAIN]
    built.plan(TRAIN, "hold")
    process = built.start("dvc", "repro", "-sf", TRAIN)
    built.reached(TRAIN)
    if edited.endswith(".py"):
        (code / edited).write_text((code / edited).read_text() + "# edited\n")
    else:
        with built.params() as params:
            params["studies"]["tiny"]["seed"] = 1
    built.release(TRAIN)
    status, output = ended(process)
    assert status != 0 and f"{edited} changed while" in output
    assert built.recorded[TRAIN] == entry and TRAIN in built.stale


def test_an_imported_helper_makes_stages_stale_and_bytecode_does_not(built):
    code = built.own_code(built.folder / "code")
    built.ok("skewlab", "init", ".")
    assert compileall.compile_dir(code / "strategies", quiet=1, optimize=2)
    assert not built.stale
    helper = code / "strategies/neighbours.py"
    helper.write_text(helper.read_text() + "# edited\n")
    output = built.ok("skewlab", "run")
    assert f"Running stage '{TRAIN}'" in output and "Running stage 'split" not in output


def test_a_removed_experiment_leaves_the_table(built):
    assert "naive_bayes" in built.table
    with built.params() as params:
        del params["experiments"]["tiny-naive_bayes"]
    output = built.ok("skewlab", "run")
    assert "naive_bayes" not in built.table and "Running stage 'train" not in output
    assert not (built.root / "work/tiny/experiments/tiny-naive_bayes").exists()
    assert not built.stale


def test_a_truncated_lock_says_how_to_restore_it(built, undisturbed):
    text = (lock := built.root / "dvc.lock").read_text()
    lock.write_text(text[: text.index("deps:") + 2])
    for process in (lambda: built.start("skewlab", "run"), lambda: built.start_step("start", a_run())):
        status, output = ended(process())
        assert status != 0 and "dvc.lock is damaged" in output and "delete it" in output
        assert "Traceback" not in output
    lock.unlink()
    assert "Running stage 'train" not in built.ok("skewlab", "run")
    assert built.table == undisturbed.table


def test_a_truncated_rwlock_is_started_afresh(built):
    (built.root / ".dvc/tmp/rwlock").write_text('{"read": {')
    assert "rwlock was cut short" in built.ok("skewlab", "run")
    assert not built.stale


def test_the_lock_file_holds_what_dvc_would_write(fresh, undisturbed):
    fresh.ok("dvc", "repro")
    assert fresh.recorded == undisturbed.recorded


def test_ctrl_c_starts_no_further_stage(fresh):
    fresh.plan(TRAIN, "hold")
    fresh.plan(OTHER, "hold")
    process = fresh.start("skewlab", "run", process_group=0)
    wait_for(lambda: [*fresh.faults.glob("*.reached")], "a stage to train")
    os.killpg(process.pid, signal.SIGINT)
    status, output = ended(process)
    assert status != 0 and output.count("Running stage 'train") == 1 and "Traceback" not in output


def test_no_analytics_or_update_check_leaves_the_machine(unbuilt, undisturbed, fresh):
    assert unbuilt.hosts | undisturbed.hosts <= {"127.0.0.1", "::1", "localhost"}
    # The watch itself sees a look-up, and stops it before it is made.
    status, _ = fresh.run(sys.executable, "-c", "import sys; sys.audit('socket.getaddrinfo', 'x.invalid', 1)")
    assert status != 0 and fresh.hosts == {"x.invalid"}


def test_new_data_waits_for_the_stage_that_reads_the_old(fresh):
    fresh.plan("prepare@tiny", "hold")
    run = fresh.start("dvc", "repro", "prepare@tiny")
    fresh.reached("prepare@tiny")
    code = "from skewlab.workspace.pipeline import *; track(Workspace.find(), 'data/tiny/source.csv')"
    tracking = fresh.start(sys.executable, "-c", code)
    assert "Waiting for a running stage" in tracking.stdout.readline()
    fresh.release("prepare@tiny")
    assert [ended(each)[0] for each in (run, tracking)] == [0, 0]


@pytest.mark.skipif("SOAK" not in os.environ, reason="takes three minutes; set SOAK=1")
@pytest.mark.parametrize("seed", range(20))
def test_a_kill_at_a_random_moment(fresh, undisturbed, seed):
    draw, process = random.Random(seed), fresh.start("skewlab", "run")
    started = (line for line in process.stdout if line.startswith("Running stage"))
    for _ in range(draw.randint(1, 8)):
        next(started)
    time.sleep(draw.uniform(0, 0.4))
    kill_tree(process.pid)
    ended(process)
    fresh.ok("skewlab", "run")
    assert fresh.table == undisturbed.table and not fresh.stale


def test_an_older_graph_is_upgraded_by_init_and_a_newer_one_refused(built):
    path = built.root / "dvc.yaml"
    current = path.read_text() + "  mine:\n    cmd: echo hello\n"
    path.write_text(current.replace("workspace_format: 1", "workspace_format: 2"))
    assert "Upgrade skewlab" in built.run("skewlab", "run")[1]
    older = current.replace("workspace_format: 1", "workspace_format: 0")
    path.write_text(older.replace("        - tasks/skewlab/models\n", ""))
    assert "skewlab init ." in built.run("skewlab", "run")[1]
    built.ok("skewlab", "init", ".")
    assert built.stale == {"mine"}
