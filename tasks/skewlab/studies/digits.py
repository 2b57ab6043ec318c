"""scikit-learn's handwritten digits, thinned to a long tail."""

from pathlib import Path

from pydantic import Field
from sklearn.datasets import load_digits

from skewlab.base.params import Data
from skewlab.data.read import as_strings
from skewlab.studies.base import Loaded, Loader

LARGEST = 170


class Digits(Loader):
    imbalance: float = Field(17, ge=1, le=50)  # zeros for each nine

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        digits = (
            load_digits(as_frame=True)
            .frame.rename(columns={"target": "label"})
            .sample(frac=1, random_state=0)
        )
        wanted = (LARGEST * self.imbalance ** (-digits["label"] / 9)).round()
        table = as_strings(digits[digits.groupby("label").cumcount() < wanted].sort_index())
        origin = {
            "sources": [{"name": "scikit-learn's digits, thinned to a long tail", "rows": len(table)}],
            "credit": "Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (UCI, CC BY 4.0).",
        }
        return Loaded(table, origin)
