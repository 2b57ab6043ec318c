"""From unlabelled texts to a table with a `split` column, which the usual stages then read.

Texts are split by group before anything is learnt. Rows that people labelled, if any, validate and test.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.params import Labelling
from skewlab.base.processes import progress
from skewlab.data.duplicates import plain_text
from skewlab.data.plan import seeded_hash
from skewlab.data.rows import merge_labels
from skewlab.data.values import as_category, tidy
from skewlab.data.words import tokens
from skewlab.labelling.lexicon import NEUTRAL, TIE, Lexicon, build_lexicon, word_vectors
from skewlab.labelling.terms import Language, pack, terms

SAMPLES = 3
Remember = Callable[[Callable[..., Any]], Callable[..., Any]]


@dataclass
class Labelled:
    table: pd.DataFrame  # text, label, group and split
    lexicon: pd.DataFrame
    groups: list[dict[str, Any]]
    notes: list[str]


def analyse(texts: list[str], language: Language) -> list[str]:
    return [
        pack(terms(text, language)) for text in progress(tokens(texts, language), len(texts), "Tokenizing")
    ]


def label_weakly(
    source: pd.DataFrame, settings: Labelling, seed: int, remember: Remember = lambda work: work
) -> Labelled:
    """`source` has `text`, and may have `group`, and `label` and `split` for rows that people labelled.

    `remember` caches the slow steps, so that an edit to the word list takes seconds.
    """
    rows = _ranked(source.reindex(columns=["text", "group", "label", "split"], fill_value=""), seed)
    human = _human_rows(rows[rows["label"].str.strip() != ""], settings)
    corpus = rows[rows["label"].str.strip() == ""].drop_duplicates("plain")
    corpus = corpus[(corpus["plain"] != "") & ~corpus["plain"].isin(human["plain"])][: settings.max_texts]
    if corpus.empty:
        raise SkewlabError("There is no unlabelled text to label. Check the text column.")
    packed = pd.Series(remember(analyse)(corpus["text"].tolist(), settings.tokenizer), corpus.index)

    # Without rows that people labelled, a tenth of the groups validates.
    held_out, validating = corpus["side"] < 0.15, (corpus["side"] >= 0.9) & human.empty
    training = packed[~held_out & ~validating].tolist()
    lexicon = build_lexicon(settings, remember(word_vectors)(training, settings.size, seed), training)
    found = packed.map(lexicon.label)
    corpus = corpus.assign(label=found.replace({NEUTRAL: settings.neutral or NEUTRAL}))
    labelled = corpus[~corpus["label"].isin([NEUTRAL, TIE])]

    def masked(rows: pd.DataFrame, split: str) -> pd.DataFrame:
        return rows.assign(text=lexicon.hide(rows["text"].tolist(), settings), split=split)

    train = labelled[~(held_out | validating)[labelled.index]].groupby("label").head(settings.max_class_rows)
    hidden = np.arange(len(train)) % 10 < 10 * settings.hide
    weak = labelled[held_out[labelled.index]].head(settings.max_test_rows)
    parts = [train[~hidden].assign(split="train"), masked(train[hidden], "train"), weak.assign(split="weak")]
    if human.empty:
        parts += [
            masked(weak, "test"),
            masked(labelled[validating[labelled.index]].head(settings.max_test_rows), "validation"),
        ]
    else:
        parts += [masked(weak, "masked"), human]

    judge = (
        "with the listed words hidden; no person has checked them" if human.empty else "that people labelled"
    )
    notes = [
        f"A word list labelled {len(labelled):,} of {len(corpus):,} distinct texts; {(found == NEUTRAL).sum():,} have "
        f"no listed word and {(found == TIE).sum():,} are ties. {len(train):,} of them are trained on.",
        f"Cells are chosen and tested on rows {judge}.",
    ]
    table = pd.concat(parts)[["text", "label", "group", "split"]]
    return Labelled(table, _listing(lexicon, packed), _groups(corpus, labelled), notes)


def _ranked(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """In an order that follows from the seed, with `side`, a number from 0 to 1 that groupmates share."""

    def hashed(values: pd.Series, salt: int) -> np.ndarray:
        return seeded_hash(pd.util.hash_pandas_object(values, index=False).to_numpy(), salt)

    rows = rows.astype("str").assign(text=tidy(rows["text"]), plain=plain_text(rows["text"]))
    rows["side"] = hashed(rows["group"].where(rows["group"] != "", rows["plain"]), seed) / 2**64
    rows["rank"] = hashed(rows["text"], seed + 1)
    return rows.sort_values(["rank", "group", "label"]).reset_index(drop=True)


def _human_rows(rows: pd.DataFrame, settings: Labelling) -> pd.DataFrame:
    classes = pd.Series([*(settings.seeds | settings.add), *filter(None, [settings.neutral])], dtype="str")
    written = merge_labels(rows["label"])[0]
    labels = as_category(written).map(classes.set_axis(as_category(classes)))
    if labels.isna().any():
        raise SkewlabError(
            f"{unknown('class', written[labels.isna()].iloc[0], classes)} Each class needs seed words."
        )
    halves = np.where(rows["side"] < 0.5, "validation", "test")
    return rows.assign(label=labels, split=rows["split"].where(rows["split"] != "", halves))


def _listing(lexicon: Lexicon, packed: pd.Series) -> pd.DataFrame:
    used = Counter(entry for text in packed for entry, _, negated in lexicon.matches(text) if not negated)
    rows = [
        (entry.label, " ".join(entry.phrase), entry.source, entry.similarity or "", used[entry])
        for entry in lexicon.entries
    ]
    return pd.DataFrame(rows, columns=["label", "word", "source", "similarity", "matches"])


def _groups(corpus: pd.DataFrame, labelled: pd.DataFrame) -> list[dict[str, Any]]:
    """Per group, such as a film: its texts, how many have each label, and a few of those."""
    sizes = corpus["group"].value_counts()
    groups: dict[str, dict[str, Any]] = {}
    for name, label, text in labelled.loc[labelled["group"] != "", ["group", "label", "text"]].itertuples(
        index=False
    ):
        if name not in groups:
            groups[name] = {
                "name": name,
                "url": None,
                "rows": int(sizes[name]),
                "counts": Counter(),
                "samples": {},
            }
        groups[name]["counts"][label] += 1
        if len(samples := groups[name]["samples"].setdefault(label, [])) < SAMPLES:
            samples.append(text[:200])
    return [groups[name] for name in sorted(groups)]
