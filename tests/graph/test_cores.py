"""Stages that run side by side share the cores."""

import sys

import pytest

from graph.lab import Lab, ended, wait_for

# Each item of work shows itself as a file, and lasts until the test removes that file.
STAGE = """
import sys, time
from pathlib import Path
from skewlab.base.processes import run_all
from skewlab.workspace.cores import SharedCores

def work(item):
    (busy := Path(f"{sys.argv[1]}{item}.busy")).touch()
    while busy.exists():
        time.sleep(0.01)

Path(f"{sys.argv[1]}.started").touch()
SharedCores(Path("cores")).join()
if sys.argv[1] == "threads":
    sys.path.insert(0, "")
    import tensorflow
run_all(work, range(int(sys.argv[2])), "")
"""


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    lab.root.mkdir()
    return lab


def busy(lab):
    return {path.stem for path in lab.root.glob("*.busy")}


def start(lab, name, items):
    process = lab.start(sys.executable, "-c", STAGE, name, items)
    wait_for((lab.root / f"{name}.started").exists, name)
    return process


def stays(lab, expected):
    wait_for(lambda: busy(lab) >= expected, expected)
    watcher = lab.start("sleep", "0.5")
    while watcher.poll() is None:
        assert busy(lab) == expected
    ended(watcher)


def test_a_stage_grows_into_the_core_that_a_killed_one_leaves(lab):
    first = start(lab, "a", 1)
    stays(lab, {"a0"})
    second = start(lab, "b", 2)
    stays(lab, {"a0", "b0"})
    first.kill()
    ended(first)
    (lab.root / "a0.busy").unlink()
    stays(lab, {"b0", "b1"})
    for name in busy(lab):
        (lab.root / f"{name}.busy").unlink()
    assert ended(second)[0] == 0


def test_a_stage_with_tensorflow_waits_for_all_the_cores(lab):
    (lab.root / "tensorflow.py").touch()  # only the name matters, and the real import takes seconds
    first = start(lab, "a", 1)
    stays(lab, {"a0"})
    second = start(lab, "threads", 1)
    stays(lab, {"a0"})
    (lab.root / "a0.busy").unlink()
    stays(lab, {"threads0"})
    (lab.root / "threads0.busy").unlink()
    assert [ended(each)[0] for each in (first, second)] == [0, 0]
