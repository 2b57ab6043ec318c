"""How soon commands answer when there is nothing to compute: python benchmarks/starting.py"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ENVIRONMENT, timed, workspace

PAIRS = [
    (["skewlab", "--help"], [sys.executable, "-c", "import typer"]),
    (["skewlab", "run"], ["dvc", "status"]),
]


def seconds(command: list[str], root: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=root, env=ENVIRONMENT, capture_output=True, check=True)
    return time.perf_counter() - started


with tempfile.TemporaryDirectory() as folder:
    root = workspace(Path(folder))
    timed("skewlab", "add", "digits", cwd=root)
    timed("skewlab", "run", cwd=root)
    for pair in PAIRS:
        ours, theirs = map(
            statistics.median, zip(*([seconds(each, root) for each in pair] for _ in range(9)), strict=True)
        )
        print(f"{' '.join(pair[0])}: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f}x")
