"""A workspace on a small disk of its own, which really fills."""

import os
import shutil
import subprocess

import pytest

from graph.lab import Lab, ended, wait_for

MOUNT = 'mount -t tmpfs -o size=20m tmpfs "$0" && echo mounted && exec cat'
STAGES = ["prepare@tiny", "train@tiny-logistic", "report@tiny", "refit@tiny"]


@pytest.fixture
def small(unbuilt, tmp_path):
    """The disk exists only in a private namespace, which lasts as long as its first process."""
    lab = Lab(tmp_path)
    lab.root.mkdir()
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", MOUNT, lab.root]
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs user namespaces, to mount a small disk")
        inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        start = lab.start
        lab.start = lambda *command: start(
            *inside, "env", f"--chdir={tmp_path}/workspace", *command, cwd=None
        )
        lab.root = type(tmp_path)(f"/proc/{holder.pid}/root{lab.root}")
        shutil.copytree(unbuilt.root, lab.root, symlinks=True, dirs_exist_ok=True)
        yield lab


def fill(lab, spare):
    status = os.statvfs(lab.root)
    (lab.root / "ballast").write_bytes(bytes(max(status.f_bavail * status.f_frsize - spare, 0)))


def reaches(lab, stage, process):
    mark = lab.faults / f"{stage}.reached"
    wait_for(lambda: mark.exists() or process.poll() is not None, f"{stage} or the run's end")
    return mark.exists()


@pytest.mark.parametrize("spare", [0, 4096, 16384] if "SOAK" not in os.environ else range(0, 200_000, 12288))
def test_each_rerun_gives_the_undisturbed_table(small, undisturbed, spare):
    """The disk fills just before a stage publishes, with room for `spare` more bytes, and once before a run."""
    failures = 0
    for stage in [None, *STAGES]:
        if stage in small.recorded:
            continue
        if stage:
            small.plan(stage, "hold")
        else:
            fill(small, spare)
        process = small.start("skewlab", "run")
        if stage:
            if not reaches(small, stage, process):
                # DVC restored it from the run before, which had room for its outputs and not for the lock.
                status, output = ended(process)
                assert status == 0 and f"'{stage}' is cached" in output, output
                break
            fill(small, spare)
            small.release(stage)
        status, output = ended(process)
        (small.root / "ballast").unlink()
        assert "Traceback" not in output and (status == 0 or "No space left" in output), output
        failures += status != 0
    assert failures
    small.ok("skewlab", "run")
    assert small.table == undisturbed.table and not small.stale
