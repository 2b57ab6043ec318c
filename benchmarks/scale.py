"""Every command on a user's own data, at the usual size and at ten times that.

python benchmarks/scale.py table 100000 1000000    synthetic payments, 1% of them fraud
python benchmarks/scale.py texts 50000 500000      NSMC's raw reviews from SKEWLAB_MIRROR, in three bands of stars
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed, workspace


def table(rows: int) -> pd.DataFrame:
    draw = np.random.default_rng(rows)
    frame = pd.DataFrame(draw.normal(size=(rows, 12)).round(4)).add_prefix("signal_")
    frame["amount"] = draw.lognormal(3, 1, rows).round(2)
    frame["age"] = pd.Series(draw.integers(18, 90, rows), dtype="Int64").mask(draw.random(rows) < 0.05)
    frame["day"] = np.datetime64("2024-01-01") + draw.integers(700, size=rows)
    for name, values in (("channel", 4), ("country", 40), ("shop", 3000)):
        frame[name] = name + "-" + pd.Series(draw.zipf(1.3, rows) % values).astype("str")
    risk = frame["signal_0"] * frame["signal_1"] + frame["signal_2"] + np.log(frame["amount"]) / 2
    risk += (frame["channel"] == "channel-2") + draw.logistic(size=rows) / 2
    return frame.assign(label=np.where(risk > risk.quantile(0.99), "fraud", "ok"))


def texts(rows: int) -> pd.DataFrame:
    from skewlab.data.read import read_table

    reviews = read_table(Path(os.environ["SKEWLAB_MIRROR"], "nsmc/raw_reviews.tsv.gz")).sample(
        rows, random_state=0
    )
    bands = pd.cut(reviews["rating"].astype(int), [0, 3, 6, 10], labels=["poor", "middling", "good"])
    return pd.DataFrame({"text": reviews["text"], "label": bands})


def measure(frame: pd.DataFrame, folder: Path) -> dict[str, tuple[float, float]]:
    root, cut = workspace(folder), len(frame) * 4 // 5
    for name, rows in (("all", frame), ("train", frame[:cut]), ("test", frame[cut:])):
        rows.to_csv(folder / f"{name}.csv", index=False)
    roles = ["--label", "label", *["--text", "text"] * ("text" in frame)]
    figures = {
        "add": timed("skewlab", "add", "own", "--data", "../all.csv", *roles, cwd=root),
        "run": timed("skewlab", "run", cwd=root),
    }
    timed("git", "add", "--all", cwd=root)
    timed("git", "-c", "user.name=skewlab", "-c", "user.email=skewlab@localhost", "commit", "-m.", cwd=root)
    return figures | {
        "run, nothing to do": timed("skewlab", "run", cwd=root),
        "dvc status": timed("dvc", "status", cwd=root),
        "predict": timed("skewlab", "predict", "own", "../all.csv", cwd=root, keep_output=False),
        "diff": timed("skewlab", "diff", cwd=root),
        "audit": timed("skewlab", "audit", "../train.csv", "../test.csv", *roles, cwd=root, statuses=(0, 1)),
    }


if __name__ == "__main__":
    for size in map(int, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as temporary:
            figures = measure({"table": table, "texts": texts}[sys.argv[1]](size), Path(temporary))
        print(f"{sys.argv[1]}, {size:,} rows")
        for command, (seconds, memory) in figures.items():
            print(f"  {command:20}{seconds:7.1f} s{memory:6.1f} GB", flush=True)
