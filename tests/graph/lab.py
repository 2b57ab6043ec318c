"""A small real workspace, with the means to run it and to disturb it."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from ruamel.yaml import YAML

from skewlab.workspace import PACKAGE

PATIENCE = 240  # seconds; only a hang takes this long


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return found


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def write_table(path, rows=180):
    draw = random.Random(0).gauss
    lines = [
        f"{draw(2 * (n % 6 == 0), 1):.4f},{draw(0, 1):.4f},{'ok' if n % 6 else 'rare'}" for n in range(rows)
    ]
    path.write_text("\n".join(["a,b,y", *lines]) + "\n")
    return path


class Lab:
    def __init__(self, folder, hooks=True):
        self.folder, self.root, self.faults = folder, folder / "workspace", folder / "faults"
        self.faults.mkdir(parents=True)
        self.code, self.hooks = PACKAGE.parent, hooks
        self.variables = {"SKEWLAB_CORES": "2"}

    @classmethod
    def new(cls, folder, models="logistic,naive_bayes", **options):
        """With a study named `tiny`, neither run nor committed."""
        lab = cls(folder, **options)
        lab.root.mkdir()
        lab.ok("skewlab", "init", ".")
        lab.add("tiny", models)
        return lab

    def add(self, name, models):
        data = write_table(self.folder / "table.csv")
        choices = ["--models", models, "--strategies", "none,class_weight", "--folds", "3"]
        self.ok("skewlab", "add", name, "--data", data, "--label", "y", *choices)

    def copy(self, folder):
        lab = Lab(folder)
        shutil.copytree(self.root, lab.root, symlinks=True)
        return lab

    def own_code(self, folder):
        """From now on, run a copy of the package that a test may edit."""
        self.code = folder
        return shutil.copytree(PACKAGE, folder / "skewlab", ignore=shutil.ignore_patterns("__pycache__"))

    @property
    def environment(self):
        # Libraries go quiet when they see such variables, which would hide their analytics from the tests.
        quiet = ("CI", "DVC_", "GX_", "SKEWLAB_", "PYTEST_", "GIT_", "AIRFLOW", "TF_")
        hooks = [str(Path(__file__).with_name("hooks"))] * self.hooks
        return {name: value for name, value in os.environ.items() if not name.startswith(quiet)} | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join([*hooks, str(self.code)]),
            "FAULTS": str(self.faults),
            "DVC_SITE_CACHE_DIR": str(self.folder / "dvc"),
            "AIRFLOW_HOME": str(self.folder / "airflow"),
            **self.variables,
        }

    def start(self, *command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": self.root} | options
        return subprocess.Popen([*map(str, command)], env=self.environment, text=True, **options)

    def run(self, *command, **options):
        return ended(self.start(*command, **options))

    def ok(self, *command, **options):
        status, output = self.run(*command, **options)
        assert status == 0, output
        return output

    def commit(self):
        self.ok("git", "add", "--all")
        self.ok("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Add")

    def start_step(self, step, run, **request):
        """What an Airflow task would start. Its result is written to the process's `result`."""
        exchange = Path(tempfile.mkdtemp(dir=self.folder))
        (exchange / "request.json").write_text(json.dumps({"step": step, "run": run, **request}))
        process = self.start(sys.executable, "-P", "-m", "skewlab.orchestration.steps", exchange)
        process.result = exchange / "result.json"
        return process

    def step(self, step, run, **request):
        status, output = ended(process := self.start_step(step, run, **request))
        assert status == 0, output
        return json.loads(process.result.read_text())

    def plan(self, stage, action):
        (self.faults / f"{stage}.reached").unlink(missing_ok=True)
        (self.faults / stage).write_text(action)

    def reached(self, stage):
        """The id of the stage's process, once its fault has gone off."""
        path = self.faults / f"{stage}.reached"
        wait_for(path.exists, f"{stage} to reach its fault")
        return int(path.read_text())

    def release(self, stage):
        (self.faults / f"{stage}.reached").unlink()

    @contextmanager
    def params(self):
        yield (document := YAML().load(self.root / "params.yaml"))
        YAML().dump(document, self.root / "params.yaml")

    @property
    def table(self):
        return (self.root / "reports/tiny/table.csv").read_text()

    @property
    def recorded(self):
        lock = self.root / "dvc.lock"
        return YAML(typ="safe").load(lock)["stages"] if lock.exists() else {}

    @property
    def stale(self):
        return set(json.loads(self.ok("dvc", "status", "--json").splitlines()[-1]))

    @property
    def hosts(self):
        log = self.faults / "hosts"
        return set(log.read_text().splitlines()) - {os.uname().nodename} if log.exists() else set()


def ended(process):
    try:
        output = process.communicate(timeout=PATIENCE)[0]
    except BaseException:
        kill_tree(process.pid)
        raise
    return process.returncode, output


def a_run(**form):
    return {"study": "tiny", "dag_id": "study_tiny", "run_id": "by_hand", "form": form}
