"""What users have stored must open in every later version. Never regenerate these files: migrate."""

from pathlib import Path

import numpy as np
import pandas as pd

from skewlab.predicting import StudyModel

STORED = Path(__file__).parent / "model_format_1"


def test_a_model_of_format_1_predicts_as_it_did():
    """A stack of word and character TF-IDF, a table and a Keras head, fitted on synthetic rows."""
    expected = pd.read_csv(STORED / "predictions.csv")
    predicted = StudyModel(STORED, "stored").predict(expected[["text", "size", "city"]])
    assert predicted["prediction"].equals(expected["prediction"])
    assert np.allclose(predicted.filter(like="p_"), expected.filter(like="p_"), atol=1e-4)
