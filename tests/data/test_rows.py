import numpy as np
import pandas as pd
import pytest

from helpers import SHARED, blobs, needs_shared, prepared
from skewlab.base.errors import SkewlabError


def test_spellings_merge_and_only_empty_labels_are_set_aside():
    labels = ["Spam", "spam ", "SPAM", "Spam", "NA", "None", "", " ", "1", "1.0"]
    rows, profile = prepared(pd.DataFrame({"x": np.arange(10) / 3, "label": labels}))
    assert rows["label"].value_counts().to_dict() == {"Spam": 4, "1": 2, "NA": 1, "None": 1}
    assert (profile.unlabelled, profile.spellings) == (2, {"Spam": ["SPAM", "Spam", "spam"]})


def test_ids_and_copies_of_the_label_are_named_and_left_out():
    frame, generator = blobs(), np.random.default_rng(0)
    code, count = frame["label"].map({"a": 0, "b": 1, "c": 2}), len(frame)
    frame = frame.assign(
        serial=generator.permutation(count) + 500,
        customer_id=generator.choice(10**9, count),
        token=[f"k{number:x}" for number in generator.choice(10**9, count)],
        counter=np.arange(count) % 90,
        outcome=frame["label"].str.upper(),
        noisy=code + generator.normal(0, 0.01, count),
        age=generator.integers(18, 90, count),
        hour=np.arange(count) % 24,
        strong=code + generator.normal(0, 0.2, count),
    )
    _, profile = prepared(frame)
    assert sorted(profile.dropped) == ["counter", "customer_id", "noisy", "outcome", "serial", "token"]
    assert profile.dropped["outcome"] == "a copy of the label"
    assert sorted(profile.inputs) == ["age", "hour", "strong", "w", "x", "y", "z"]
    assert "outcome" in prepared(frame, keep=["Outcome"])[1].inputs


def test_ids_follow_content_not_order_or_label():
    frame = pd.concat([blobs(), blobs().head(5)])
    ids = prepared(frame)[0]["id"]
    assert ids.is_unique
    assert ids.equals(prepared(frame.iloc[::-1, ::-1])[0]["id"])
    assert ids.equals(prepared(frame.assign(label=np.roll(frame["label"], 1)))[0]["id"])


def test_a_feature_may_be_called_like_a_role():
    rows, profile = prepared(blobs().rename(columns={"w": "Time", "x": "line"}))
    assert "time" not in rows
    assert {profile.inputs[name].source for name in ("time_", "line_")} == {"time", "line"}


def test_a_measurement_is_no_label():
    with pytest.raises(SkewlabError, match="limit is 200 classes"):
        prepared(blobs(), label="w")


@needs_shared
def test_the_row_number_in_oil_is_found():
    assert prepared(pd.read_csv(SHARED / "imbalanced/oil.csv"))[1].dropped == {"f0": "a row number"}
