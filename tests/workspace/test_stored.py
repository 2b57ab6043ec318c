"""What users have stored must open in every later version. Never regenerate these files: migrate."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skewlab.crawl.snapshot import read_snapshot
from skewlab.predicting import StudyModel
from skewlab.recommending.exports import read_export
from skewlab.saved import load_adviser
from studies.libraries import export

STORED = Path(__file__).parent / "model_format_1"
KINDS = pd.read_csv(STORED / "kinds.csv")


def test_a_model_of_format_1_predicts_as_it_did():
    """A stack of word and character TF-IDF, a table and a Keras head, fitted on synthetic rows."""
    expected = pd.read_csv(STORED / "predictions.csv")
    predicted = StudyModel(STORED, "stored").predict(expected[["text", "size", "city"]])
    assert predicted["prediction"].equals(expected["prediction"])
    assert np.allclose(predicted.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)


@pytest.mark.parametrize("track", KINDS["track"].unique())
def test_so_does_each_kind_that_needs_no_download(track):
    expected = KINDS[KINDS["track"] == track]
    rows = expected[["text", "shop", "size"]].assign(image=str(STORED / "picture.png"))
    predicted = StudyModel(STORED, "kinds").predict(rows, track)
    assert np.allclose(predicted.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)


def test_a_recommender_of_format_1_picks_as_it_did(tmp_path):
    adviser = load_adviser(STORED, "books")
    advice = adviser.advise(read_export(export(tmp_path / "export.csv")), adviser.boost, 5)
    assert [pick.title for pick in advice.picks] == [f"Tale {number}" for number in (123, 120, 60, 48, 72)]


def test_a_snapshot_of_format_1_opens_whole():
    snapshot = read_snapshot(STORED.with_name("snapshot_format_1"))
    rows = {table: entry["rows"] for table, entry in snapshot.manifest["tables"].items()}
    assert {table: len(records) for table, records in snapshot.records.items()} == rows
    assert list(snapshot.covers) == [book["id"] for book in snapshot.records["books"]] == ["1", "2", "3"]
