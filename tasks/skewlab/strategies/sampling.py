"""Strategies that resample the training rows, on imbalanced-learn."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from imblearn import over_sampling, under_sampling
from imblearn.base import BaseSampler
from imblearn.over_sampling.base import BaseOverSampler
from pydantic import Field, PositiveInt
from scipy import sparse

from skewlab.base.errors import NotApplicable
from skewlab.base.registry import configured, import_class
from skewlab.strategies.base import Fit, Log, Predictor, Strategy, TrainingSet
from skewlab.strategies.neighbours import Neighbours


class Sampling(Strategy):
    """A new sampler writes `sampler`. The checks, the counts and the sharing between cells are here."""

    by_distance: ClassVar[bool] = True  # if not, it only picks rows, and need not see them

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        raise NotImplementedError

    def resample(self, data: TrainingSet, notes: list[str]) -> TrainingSet:
        if self.by_distance and data.X.dtype.kind != "f":
            raise NotApplicable("its features are token ids or image files, which have no distances")
        sampler = self.sampler(data, notes)
        X, y = sampler.fit_resample(data.X if self.by_distance else np.arange(len(data.y))[:, None], data.y)
        if hasattr(sampler, "sample_indices_") and not getattr(sampler, "shrinkage", None):
            return data.take(sampler.sample_indices_)
        if data.weights is not None:
            raise NotApplicable("new rows have no weights; resample first, as in smote+class_weight")
        if data.categories and not all(
            np.isin(_dense(X[:, block]), (0, 1)).all() for block in data.categories
        ):
            raise NotApplicable("it would blend categories; `smote` handles them")
        return data.changed(X=X, y=y, origin=None, group=None)

    def fit(self, data: TrainingSet, rest: Fit, log: Log) -> Predictor:
        if repr(self) not in data.shared:
            notes: list[str] = []
            data.shared[repr(self)] = self.resample(data, notes), notes
        resampled, notes = data.shared[repr(self)]
        for lost in np.flatnonzero((resampled.counts == 0) & (data.counts > 0)).tolist():
            raise NotApplicable(f"it removes every row of class {data.classes[lost]!r}")
        log.notes += notes
        log.counts = resampled.counts
        return rest(resampled)


class Balancing(Sampling):
    ratio: float = Field(1.0, gt=0, le=1)  # of the smallest class to the largest, afterwards

    def raised(self, data: TrainingSet) -> dict[int, int]:
        """The classes to add to, and their sizes afterwards."""
        wanted = int(self.ratio * data.counts.max())
        return {label: wanted for label, count in enumerate(data.counts) if 0 < count < wanted}


class Undersample(Balancing):
    by_distance: ClassVar[bool] = False
    rows: PositiveInt | None = None  # the most that a class keeps, in place of `ratio`

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        wanted = self.rows or int(data.counts[data.counts > 0].min() / self.ratio)
        sizes = {label: wanted for label, count in enumerate(data.counts) if count > wanted}
        return under_sampling.RandomUnderSampler(sampling_strategy=sizes, random_state=data.seed)


class Oversample(Balancing):
    by_distance: ClassVar[bool] = False

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        return over_sampling.RandomOverSampler(sampling_strategy=self.raised(data), random_state=data.seed)


class Interpolating(Balancing):
    neighbours: int = Field(5, ge=1)

    def nearest(self, data: TrainingSet, notes: list[str]) -> Neighbours:
        count = self.neighbours
        for label in self.raised(data):
            if data.counts[label] < 2:
                raise NotApplicable(f"class {data.classes[label]!r} has one training row, and it needs two")
            count = min(count, int(data.counts[label]) - 1)
        if count < self.neighbours:
            notes.append(f"fewer than {self.neighbours} neighbours, as a class is too small")
        return Neighbours(n_neighbors=count + 1)

    def resample(self, data: TrainingSet, notes: list[str]) -> TrainingSet:
        try:
            resampled = super().resample(data, notes)
        except (RuntimeError, ValueError) as error:
            if "ADASYN" in str(error) or "No samples will be generated" in str(error):
                raise NotApplicable(
                    "ADASYN finds nothing to add: no rare row lies among other classes"
                ) from None
            raise
        for label in self.raised(data):
            if resampled.counts[label] == data.counts[label]:
                raise NotApplicable(
                    f"it adds nothing to class {data.classes[label]!r}: no row is on a border"
                )
        return resampled


class Smote(Interpolating):
    """SMOTE, which becomes SMOTENC or SMOTEN where some or all of the columns are categories."""

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        sizes, nearest = self.raised(data), self.nearest(data, notes)
        return over_sampling.SMOTE(sampling_strategy=sizes, k_neighbors=nearest, random_state=data.seed)

    def resample(self, data: TrainingSet, notes: list[str]) -> TrainingSet:
        if not data.categories:
            return super().resample(data, notes)
        if sparse.issparse(data.X) or data.weights is not None:
            raise NotApplicable("SMOTENC needs dense rows without weights")
        numeric = np.delete(np.arange(data.X.shape[1]), np.r_[tuple(data.categories)])
        codes = np.column_stack([data.X[:, block].argmax(axis=1) for block in data.categories])
        settings = {
            "sampling_strategy": self.raised(data),
            "k_neighbors": self.nearest(data, notes).n_neighbors - 1,
            "random_state": data.seed,
        }
        categorical = list(range(len(numeric), len(numeric) + codes.shape[1]))
        sampler = (
            over_sampling.SMOTENC(categorical, **settings)
            if len(numeric)
            else over_sampling.SMOTEN(**settings)
        )
        notes.append(f"{type(sampler).__name__}, as there are categories")
        mixed, y = sampler.fit_resample(np.hstack([data.X[:, numeric], codes]), data.y)
        X = np.zeros((len(y), data.X.shape[1]), data.X.dtype)
        X[:, numeric] = mixed[:, : len(numeric)]
        for column, block in zip(categorical, data.categories, strict=True):
            X[np.arange(len(y)), block.start + mixed[:, column].astype(int)] = 1
        return data.changed(X=X, y=y, origin=None)


class SmoteNC(Smote):
    def resample(self, data: TrainingSet, notes: list[str]) -> TrainingSet:
        if not data.categories:
            raise NotApplicable("there are no categories; use `smote`")
        return super().resample(data, notes)


class BorderlineSmote(Interpolating):
    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        return over_sampling.BorderlineSMOTE(
            sampling_strategy=self.raised(data),
            k_neighbors=self.nearest(data, notes),
            m_neighbors=Neighbours(n_neighbors=min(11, len(data.y))),
            random_state=data.seed,
        )


class Adasyn(Interpolating):
    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        sizes, nearest = self.raised(data), self.nearest(data, notes)
        return over_sampling.ADASYN(sampling_strategy=sizes, n_neighbors=nearest, random_state=data.seed)


class Tomek(Sampling):
    """Cleans every class, as in imbalanced-learn's `SMOTETomek`."""

    kind: ClassVar[type] = under_sampling.TomekLinks

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        return configured(self.kind, {}, sampling_strategy="all", n_neighbors=Neighbours(n_neighbors=4))


class EditedNeighbours(Tomek):
    kind: ClassVar[type] = under_sampling.EditedNearestNeighbours


class Imported(Sampling):
    """Any other sampler, by import path."""

    path: str
    options: dict[str, Any]

    @classmethod
    def checked(cls, path: str, options: Mapping[str, Any]) -> Self:
        configured(import_class(path, "fit_resample", "sampler"), options)
        return cls(path=path, options=dict(options))

    def sampler(self, data: TrainingSet, notes: list[str]) -> BaseSampler:
        sampler = configured(
            import_class(self.path, "fit_resample", "sampler"), self.options, random_state=data.seed
        )
        needed = getattr(sampler, "k_neighbors", getattr(sampler, "n_neighbors", 0))
        if isinstance(sampler, BaseOverSampler) and isinstance(needed, int) and data.counts.min() <= needed:
            raise NotApplicable(
                f"a class has {data.counts.min()} training rows, too few for {needed} neighbours"
            )
        return sampler


def _dense(X: Any) -> np.ndarray:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)
