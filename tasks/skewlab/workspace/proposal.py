"""The matrix that `skewlab add` proposes for a user's data: small, quick and good."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from skewlab.data.rows import Profile

EVERY = ["none", "class_weight", "undersample", "oversample", "smote", "threshold", "logit_adjust"]
FEW = ["none", "class_weight", "threshold"]
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Past this many rows, whatever costs more than linear time, or a network per row, is left to be asked for.
LARGE = 100_000

Blocks = dict[str, dict[str, Any]]


def propose(
    name: str,
    rows: pd.DataFrame,
    profile: Profile,
    features: Sequence[str],
    models: Sequence[str],
    strategies: Sequence[str],
) -> Blocks:
    """`features`, `models` and `strategies` are the user's wishes, and may each be empty."""
    planned, stacks = _usual(profile, len(rows) > LARGE)
    beside = bool(profile.table_columns) and "table" not in next(iter(planned)) and not (features or models)
    if features or models:
        usual_features = next(iter(planned))[0]
        pairs = [
            (each, model)
            for each in features or [usual_features]
            for model in models or [model for other, model in planned if other == each] or ["logistic"]
        ]
        planned = {
            pair: {"strategies": EVERY} if models else planned.get(pair, {"strategies": EVERY})
            for pair in pairs
        }
        stacks = []
    several = len({each for each, _ in planned}) > 1 or "table" not in next(iter(planned))

    def key(each: str, model: str) -> str:
        return "-".join([name, *[each] * several, model.rpartition(".")[2]])

    def matrix(settings: dict[str, Any]) -> dict[str, Any]:
        # `none` comes first: it is what the others are compared with, and what stacks read.
        return settings | {
            "strategies": list(dict.fromkeys(["none", *(strategies or settings["strategies"])]))
        }

    blocks = {
        "features": {
            f"{name}-{each}": {"study": name, "extractor": each} | _options(each, rows) for each, _ in planned
        },
        "experiments": {
            key(each, model): matrix({"study": name, "features": f"{name}-{each}", "model": model} | settings)
            for (each, model), settings in planned.items()
        },
        "stacks": {
            f"{name}-stack": matrix(
                {
                    "study": name,
                    "first": f"experiments/{key(*first)}",
                    "second": f"experiments/{key(*second)}",
                }
                | {"model": "logistic", "strategies": FEW}
            )
            for first, second in stacks
        },
    }
    if beside:
        # In a track of their own, so that new rows can still be predicted without these columns.
        shared = matrix({"study": name, "track": "with_columns", "strategies": FEW})
        main = [*blocks["experiments"], *blocks["stacks"]][-1]
        blocks["features"][f"{name}-table"] = {"study": name, "extractor": "table"}
        blocks["experiments"][f"{name}-columns"] = shared | {
            "features": f"{name}-table",
            "model": "gradient_boosting",
        }
        blocks["stacks"][f"{name}-with_columns"] = shared | {
            "first": f"experiments/{main}",
            "second": f"experiments/{name}-columns",
            "model": "late_fusion",
        }
    return blocks


def propose_split(rows: pd.DataFrame, folds: int | None) -> dict[str, Any]:
    # With many rows of every class, one test split is sure enough, at a fifth of the cost.
    plenty = not folds and len(rows) > LARGE and rows["label"].value_counts().min() >= 2000
    method = (
        "column" if "split" in rows else "time" if "time" in rows else "stratified" if plenty else "kfold"
    )
    return {"method": method, "folds": folds or 5}


Pair = tuple[str, str]  # an extractor and a model


def _usual(profile: Profile, large: bool) -> tuple[dict[Pair, dict[str, Any]], list[tuple[Pair, Pair]]]:
    every = [strategy for strategy in EVERY if not (large and strategy == "smote")]
    if "image" in profile.inputs:
        picture, words = ("siglip", "logistic"), ("word_tfidf", "logistic")
        seen: dict[Pair, dict[str, Any]] = {picture: {"strategies": every, "grid": {"C": [1, 10]}}}
        if "text" in profile.inputs:
            meaning = ("sentence", "logistic")
            read: dict[Pair, dict[str, Any]] = {
                words: {"strategies": FEW},
                meaning: {"strategies": FEW, "grid": {"C": [1, 10]}},
            }
            return seen | read, [(picture, meaning)]
        return seen, []
    if "text" in profile.inputs:
        words, characters, meaning = (
            ("word_tfidf", "logistic"),
            ("char_tfidf", "linear_svm"),
            ("sentence", "logistic"),
        )
        planned: dict[Pair, dict[str, Any]] = {words: {"strategies": every}, characters: {"strategies": FEW}}
        if large:
            return planned, [(words, characters)]
        return planned | {meaning: {"strategies": FEW, "grid": {"C": [1, 10]}}}, [(characters, meaning)]
    planned = {
        ("table", "logistic"): {"strategies": every},
        ("table", "gradient_boosting"): {"strategies": every},
    }
    if not large:
        planned["table", "random_forest"] = {"strategies": FEW}
        planned["table", "balanced_forest"] = {"strategies": ["none", "threshold"]}
    return planned, []


def _options(extractor: str, rows: pd.DataFrame) -> dict[str, Any]:
    """The default sentence encoder knows only English, which shows in a text's commonest words."""
    if extractor != "sentence" or "text" not in rows or rows.empty:
        return {}
    english = rows["text"].head(2000).str.contains(r"\b(?:the|and|you|is|of|it|this|that|with)\b", case=False)
    return {} if english.mean() > 0.25 else {"options": {"model": MULTILINGUAL}}
