"""`skewlab run` against the script that people write, on the same cells and folds.

python benchmarks/matrix.py DATA/goemotions_ekman.csv DATA/mammography.csv
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed, workspace

STRATEGIES = ["none", "class_weight", "undersample", "oversample", "smote"]


def peer(path: str) -> None:
    """One imbalanced-learn pipeline per cell. The file has the folds that skewlab made."""
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from imblearn.pipeline import make_pipeline
    from imblearn.under_sampling import RandomUnderSampler
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_score
    from sklearn.preprocessing import StandardScaler

    rows = pd.read_csv(path, keep_default_na=False)
    y, folds = np.array(rows.pop("label").tolist()), PredefinedSplit(rows.pop("part"))
    X = np.array(rows["text"].tolist(), object) if "text" in rows else rows.to_numpy()
    samplers = {"undersample": RandomUnderSampler, "oversample": RandomOverSampler, "smote": SMOTE}
    scores = {}
    for name in STRATEGIES:
        pipeline = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2)) if "text" in rows else StandardScaler(),
            samplers[name](random_state=0) if name in samplers else "passthrough",
            LogisticRegression(class_weight="balanced" if name == "class_weight" else None),
        )
        scores[name] = cross_val_score(pipeline, X, y, cv=folds, scoring="f1_macro", n_jobs=2).mean()
    Path("peer.json").write_text(json.dumps(scores))


def compare(path: Path, root: Path) -> None:
    has_text = "text" in pd.read_csv(path, nrows=1)
    options = ["--text", "text", "--features", "word_tfidf"] * has_text
    options += ["--models", "logistic", "--strategies", ",".join(STRATEGIES)]
    timed("skewlab", "add", "bench", "--data", path, "--label", "label", *options, cwd=root)
    ours, memory = timed("skewlab", "run", "bench", cwd=root)

    rows = pd.read_parquet(root / "work/bench/rows/rows.parquet")
    rows = rows[["text", "label"]] if has_text else rows.drop(columns=["id", "content", "line"])
    rows = rows.assign(part=pd.read_parquet(root / "work/bench/split/parts.parquet")["part"])
    rows[rows["part"] >= 0].to_csv(root / "peer.csv", index=False)
    theirs, _ = timed(sys.executable, Path(__file__).resolve(), "--peer", "peer.csv", cwd=root)

    idle, _ = timed("skewlab", "run", "bench", cwd=root)
    status, _ = timed("dvc", "status", cwd=root)
    plain, _ = timed("dvc", "repro", "--force", cwd=root)
    print(
        f"{path.name}: skewlab run {ours:.1f} s in {memory:.2f} GB, peer {theirs:.1f} s: {theirs / ours:.2f}x"
    )
    print(
        f"  dvc repro {plain:.1f} s; with nothing to do, skewlab run {idle:.2f} s and dvc status {status:.2f} s"
    )
    table = pd.read_csv(root / "reports/bench/table.csv").iloc[1:].set_index("strategy")["macro_f1"]
    for name, score in json.loads((root / "peer.json").read_text()).items():
        print(f"  {name:13} macro-F1 {table[name]:.3f}, peer {score:.3f}")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        peer(sys.argv[2])
    else:
        for argument in sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                compare(Path(argument).resolve(), workspace(Path(folder)))
