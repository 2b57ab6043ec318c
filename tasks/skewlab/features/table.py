"""Numbers, dates and categories: imputed, scaled and one-hot encoded."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler

from skewlab.base.errors import NotApplicable
from skewlab.data.rows import Profile
from skewlab.features.base import Extractor, Learner


class Table(Extractor):
    scaling: Literal["standard", "quantile", "none"] = "standard"
    max_categories: int = Field(64, ge=2)  # per column; rarer values share one

    def columns(self, profile: Profile) -> list[str]:
        if not profile.table_columns:
            raise NotApplicable("the study has no column of numbers, dates or categories")
        return profile.table_columns

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> pd.DataFrame:
        # As hashes, categories sort and compare many times faster than as strings.
        words = rows.select_dtypes(exclude="number")
        return rows.assign(**{name: pd.util.hash_pandas_object(words[name], index=False) for name in words})

    def learner(self) -> Learner:
        return TableLearner(self)


class TableLearner(Learner):
    def __init__(self, settings: Table) -> None:
        scalers = {
            "standard": StandardScaler(),
            "quantile": QuantileTransformer(output_distribution="normal", random_state=0),
            "none": "passthrough",
        }
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        self.numbers = make_pipeline(imputer, scalers[settings.scaling])
        self.max_categories = settings.max_categories

    def fit(self, values: pd.DataFrame) -> Self:
        numbers = values.select_dtypes("float")
        self.measured, self.with_gaps = list(numbers), list(numbers.columns[numbers.isna().any()])
        if self.measured:
            if not self.with_gaps:
                self.numbers.set_params(simpleimputer__strategy="mean")  # quicker, and only new rows need it
            self.numbers.fit(numbers.to_numpy())
        self.one_hot = {
            name: OneHotEncoder(
                handle_unknown="infrequent_if_exist", max_categories=self.max_categories, sparse_output=False
            ).fit(values[[name]].to_numpy())
            for name in values.columns.difference(self.measured)
        }
        widths = [len(encoder.get_feature_names_out()) for encoder in self.one_hot.values()]
        stops = len(self.measured) + len(self.with_gaps) + np.cumsum(widths, dtype=int)
        self.categories = [
            slice(stop - width, stop) for stop, width in zip(stops.tolist(), widths, strict=True)
        ]
        return self

    def transform(self, values: pd.DataFrame) -> np.ndarray:
        parts = [self.numbers.transform(values[self.measured].to_numpy())] if self.measured else []
        parts.append(values[self.with_gaps].isna().to_numpy(float))
        parts += [encoder.transform(values[[name]].to_numpy()) for name, encoder in self.one_hot.items()]
        return np.hstack(parts)
