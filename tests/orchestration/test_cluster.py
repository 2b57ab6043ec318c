"""CeleryExecutor on PostgreSQL and Redis, with two workers in clones of their own."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from graph.lab import PATIENCE, Lab, kill_tree, wait_for
from orchestration.server import Airflow, free_port, started, tune

pytest.importorskip("airflow.providers.celery", reason="Needs skewlab[cluster]")

TRAIN = "train@tiny-logistic"


def program(name):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *debian])) or pytest.skip(
        f"Needs {name}"
    )


@contextmanager
def running(command, probe, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as server:
        try:
            wait_for(
                lambda: server.poll() or not subprocess.run(probe, capture_output=True).returncode, command
            )
            assert server.poll() is None
            yield
        finally:
            server.send_signal(signal.SIGINT)
            server.wait(PATIENCE)


@pytest.fixture
def database():
    initdb, postgres, ready, port = program("initdb"), program("postgres"), program("pg_isready"), free_port()
    # PostgreSQL will not run as root, and no other user can enter pytest's folder.
    with TemporaryDirectory(dir="/tmp") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        setup = [
            initdb,
            "-D",
            folder,
            "-U",
            "airflow",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(setup, check=True, capture_output=True, **options)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with running([postgres, "-D", folder, "-F", "-k", "", *address], [ready, *address], **options):
            yield f"postgresql+psycopg://airflow@127.0.0.1:{port}/postgres"


@pytest.fixture
def broker(tmp_path):
    port = str(free_port())
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(command, [program("redis-cli"), "-p", port, "ping"], cwd=tmp_path):
        yield f"redis://127.0.0.1:{port}/0"


def test_two_workers_give_the_local_table_though_one_is_killed(
    fresh, undisturbed, database, broker, tmp_path
):
    fresh.ok("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    fresh.commit()
    fresh.ok("git", "clone", "--quiet", "--bare", ".", origin := tmp_path / "origin.git")
    fresh.ok("git", "remote", "add", "origin", origin)
    tune(
        fresh,
        scheduler={
            "task_instance_heartbeat_timeout": 15,
            "task_instance_heartbeat_timeout_detection_interval": 1,
        },
    )
    clones = [Lab(tmp_path / name) for name in ("first", "second")]
    for clone in clones:
        fresh.ok("git", "clone", "--quiet", origin, clone.root)
        clone.variables["SKEWLAB_CORES"] = "1"
        for stage in (TRAIN, "train@tiny-naive_bayes"):
            clone.plan(stage, "hold")

    def holding(clone):
        return [path.stem for path in clone.faults.glob("*.reached")]

    options = ("--port", free_port(), "--broker", broker)
    with ExitStack() as stack:
        server = stack.enter_context(started(fresh, *options, "--database", database))
        workers = [stack.enter_context(started(clone, *options, "--worker"))[0] for clone in clones]
        airflow = Airflow(*server)
        run = airflow.trigger("study_tiny")
        # A worker has one slot, so the two trainings are under way at once only if each has one.
        wait_for(
            lambda: all(map(holding, clones)) or airflow.states(run)["finish"] == "failed", "both workers"
        )
        (lost,), (kept,) = map(holding, clones)
        kill_tree(workers[0].pid)
        (clones[1].faults / lost).unlink()
        clones[1].release(kept)
        assert airflow.outcome(run)["state"] == "success"
        assert airflow.tasks(run)[lost.replace("@", ".")]["try_number"] > 1
        assert airflow.page(run, "table.csv").text == undisturbed.table

    assert fresh.table == undisturbed.table
    assert set(fresh.recorded) == set(undisturbed.recorded) and not fresh.stale
    assert (fresh.root / "models/tiny/model.json").exists()
    for clone in clones:
        assert not (clone.root / "work").exists()
        assert not clone.ok("git", "status", "--porcelain")
