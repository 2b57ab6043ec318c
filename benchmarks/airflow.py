"""How long the DAG files take to parse, and an Airflow run against `dvc repro` on the same study.

python benchmarks/airflow.py parse
python benchmarks/airflow.py run ROWS         generated rows, and four models
python benchmarks/airflow.py payments ROWS    the table of scale.py, and the matrix that `add` proposes
"""

import json
import os
import statistics
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

# This folder goes last, since this file would hide Airflow itself. The tests know how to drive one.
sys.path.append(sys.path.pop(0))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import pandas as pd
from scale import table
from sklearn.datasets import make_classification

from graph.lab import Lab
from orchestration.server import Airflow, free_port, started

PARSE = """
import json, sys, time
began = time.perf_counter()
from airflow.dag_processing.dagbag import DagBag
imported = time.perf_counter()
bag = DagBag("dags")
parsed = time.perf_counter()
assert not bag.import_errors, bag.import_errors
stages = sum(hasattr(task, "stage") for dag in bag.dags.values() for task in dag.tasks)
heavy = [name for name in ("tensorflow", "sklearn", "great_expectations") if name in sys.modules]
print(json.dumps([parsed - imported, imported - began, stages, heavy]))
"""
MODELS = "logistic,linear_svm,random_forest,gradient_boosting"


def parse(folder: Path) -> None:
    lab = Lab.new(folder, "logistic", hooks=False)
    with lab.params() as params:
        for number in range(192):
            params["experiments"][f"more{number}"] = dict(params["experiments"]["tiny-logistic"])
    tries = [json.loads(lab.ok(sys.executable, "-c", PARSE).splitlines()[-1]) for _ in range(5)]
    parsing, importing = (statistics.median(each[place] for each in tries) for place in (0, 1))
    print(f"{tries[0][2]} stages parse in {parsing:.2f} s, after {importing:.2f} s to import Airflow.")
    print(f"Heavy libraries imported: {', '.join(tries[0][3]) or 'none'}")


def run(folder: Path, rows: str) -> None:
    X, y = make_classification(int(rows), 20, n_informative=10, weights=[0.95], random_state=0)
    compare(folder, pd.DataFrame(X).add_prefix("x").assign(label=y), "--models", MODELS)


def payments(folder: Path, rows: str) -> None:
    compare(folder, table(int(rows)))


def compare(folder: Path, rows: pd.DataFrame, *options: str) -> None:
    rows.to_csv(data := folder / "rows.csv", index=False)
    plain, scheduled = (Lab(folder / name, hooks=False) for name in ("plain", "scheduled"))
    for lab in (plain, scheduled):
        lab.variables.clear()
        lab.root.mkdir()
        lab.ok("skewlab", "init", ".")
        lab.ok("skewlab", "add", "tiny", "--data", data, "--label", "label", *options)

    began = time.perf_counter()
    process = plain.start("dvc", "repro")
    output = process.communicate()[0]
    assert process.returncode == 0, output
    by_dvc = time.perf_counter() - began
    print(
        f"dvc repro: {by_dvc:.0f} s for {len(plain.recorded)} stages, load {os.getloadavg()[0]:.1f}",
        flush=True,
    )

    with started(scheduled, "--port", free_port()) as server:
        airflow = Airflow(*server)
        ended = airflow.outcome(airflow.trigger("study_tiny"))
    assert ended["state"] == "success" and scheduled.table == plain.table
    queued, end = (datetime.fromisoformat(ended[key]) for key in ("queued_at", "end_date"))
    by_airflow = (end - queued).total_seconds()
    print(f"Airflow, from trigger to end: {by_airflow:.0f} s, load {os.getloadavg()[0]:.1f}")
    print(f"Ratio: {by_airflow / by_dvc:.2f}. The tables are the same.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"parse": parse, "run": run, "payments": payments}[sys.argv[1]](Path(temporary), *sys.argv[2:])
