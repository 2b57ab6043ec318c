"""The parameters that `skewlab add --seeds` proposes for text that nobody has labelled."""

from pathlib import Path
from typing import Any

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.data.read import column_name, read_table
from skewlab.data.rows import merge_labels
from skewlab.workspace.proposal import Blocks

TEST_SETS = {
    "weak": {
        "about": "Held-out rows labelled by the word list, with its words still in the text.",
        "optimistic": True,
    },
    "masked": {"about": "The same rows with the listed words hidden."},
}


def read_seeds(path: Path) -> dict[str, list[str]]:
    table = read_table(path, ["label", "word"]).rename(columns=column_name)
    table = table.assign(label=merge_labels(table["label"])[0], word=table["word"].str.strip())
    seeds = table[(table["label"] != "") & (table["word"] != "")].groupby("label")["word"].agg(list)
    if len(seeds) < 2:
        raise SkewlabError(f"{path.name} needs words for two labels or more, one word a row.")
    return dict(seeds)


def weak_blocks(name: str, study: dict[str, Any], seeds: dict[str, list[str]], texts: pd.Series) -> Blocks:
    """`study["data"]` describes the user's file, which becomes the source of the `label` stage."""
    is_korean = texts.head(2000).str.contains("[가-힣]").mean() > 0.5
    labelling = {
        "study": name,
        "data": study["data"],
        "tokenizer": "kiwi" if is_korean else "words",
        "seeds": seeds,
    }
    data = {
        "loader": "weakly_labelled",
        "path": f"work/{name}/labelled",
        "text": "text",
        "group": "group",
        "split": "split",
    }
    # Without rows that people labelled, the masked rows are the main test set.
    test_sets = TEST_SETS if "label" in study["data"] else {"weak": TEST_SETS["weak"]}
    return {
        "labels": {name: labelling | {"add": {}, "remove": []}},
        "studies": {name: study | {"data": data, "split": {"method": "column", "test_sets": test_sets}}},
    }
