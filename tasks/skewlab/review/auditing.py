"""Looking for leakage between a training and a test table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from skewlab.data.duplicates import components, duplicate_links, is_substantial, plain_text, repeats_by_chance
from skewlab.data.rows import Profile

EXAMPLES = 3
SAMPLE = 3000  # test rows whose numeric neighbours are searched
NEIGHBOURS = 10


@dataclass
class Finding:
    check: str
    verdict: str  # leak, note, clean or n/a
    said: str
    examples: list[str] = field(default_factory=list)


class Audit:
    """`rows` are both tables, with `split` saying which, and `line` the place in its own file."""

    def __init__(self, rows: pd.DataFrame, profile: Profile, labelled: bool) -> None:
        self.rows = rows.sort_values(["split", "line"]).reset_index(drop=True)
        self.profile, self.labelled = profile, labelled
        self.is_test = (self.rows["split"] == "test").to_numpy()
        self.is_table = not {"text", "image"} & profile.inputs.keys()
        self.coarse = self.is_table and repeats_by_chance(self.rows[profile.table_columns])
        self.twin = self._partners(
            self.rows["content" if self.is_table else "text" if "text" in rows else "image"]
        )

    def findings(self) -> list[Finding]:
        return [self.exact(), self.near(), self.groups(), self.giveaways(), self.resampling()]

    def _partners(self, keys: pd.Series) -> pd.Series:
        """For each test row whose key is also in train, the first such training row."""
        train = keys[~self.is_test].drop_duplicates()
        shared = keys[self.is_test].map(pd.Series(train.index, train.to_numpy()))
        return shared.dropna().astype(int)

    def _found(self, check: str, partners: pd.Series, what: str, column: str = "text") -> Finding:
        if partners.empty:
            return Finding(check, "clean", f"no test row {what}")
        examples = []
        for test, train in partners.head(EXAMPLES).items():
            pair = self.rows.iloc[[test, train]]
            quotes = dict.fromkeys(repr(text[:70]) for text in pair.get(column, []))
            examples.append(
                f"test line {pair['line'].iloc[0]}, train line {pair['line'].iloc[1]} {' and '.join(quotes)}".strip()
            )
        return Finding(
            check, "leak", f"{len(partners):,} of {self.is_test.sum():,} test rows: each {what}", examples
        )

    def exact(self) -> Finding:
        twins, telling = self.twin, np.full(len(self.twin), not self.coarse)
        if "text" in self.rows:
            telling = is_substantial(plain_text(self.rows["text"][twins.index]))
        finding = self._found(
            "exact duplicates", twins.iloc[np.argsort(~telling, kind="stable")], "is also in train"
        )
        if not telling.all():
            finding.verdict = "leak" if telling.any() else "note"
            chance = (
                "the columns are so coarse that this"
                if self.coarse
                else f"{(~telling).sum():,} are short phrases, for which this"
            )
            finding.said += f"; {chance} happens by chance"
        return finding

    def near(self) -> Finding:
        if self.is_table:
            partners = self._nearly_equal_numbers()
            if partners is None:
                return Finding(
                    "near duplicates", "n/a", "it needs text, images, or three columns of measurements"
                )
        else:
            crowds = components(len(self.rows), duplicate_links(self.rows, [], 0.75))
            partners = self._partners(pd.Series(crowds)).drop(self.twin.index, errors="ignore")
        finding = self._found("near duplicates", partners, "has a near copy in train")
        if self.is_table and self.is_test.sum() > SAMPLE:
            finding.said += f" (of {SAMPLE:,} searched)"
        return finding

    def groups(self) -> Finding:
        if "group" not in self.rows:
            return Finding("shared groups", "n/a", "give --group")
        return self._found(
            "shared groups",
            self._partners(self.rows["group"]).loc[lambda shared: self.rows["group"][shared.index] != ""],
            "has its group in train",
            "group",
        )

    def giveaways(self) -> Finding:
        if not self.labelled:
            return Finding("columns that give the label away", "n/a", "give --label")
        copies = [repr(name) for name, why in self.profile.dropped.items() if why == "a copy of the label"]
        said = f"{', '.join(copies)} alone tells the label" if copies else "no column alone tells the label"
        return Finding("columns that give the label away", "leak" if copies else "clean", said)

    def resampling(self) -> Finding:
        """Oversampling leaves copies or in-between points, in the classes that were rare and not in the others."""
        check = "resampling before the split"
        if not self.labelled:
            return Finding(check, "n/a", "give --label")
        labels = self.rows["label"]
        signs = {
            "have a copy in train, as after oversampling": pd.Series(labels.index.isin(self.twin.index))[
                self.is_test
            ],
            "lie on a line with two others, as after SMOTE": self._collinear(),
        }
        for what, marked in signs.items():
            rates = marked.groupby(labels[marked.index]).agg(["mean", "sum"])
            odd = rates[(rates["mean"] > 0.2 + 3 * rates["mean"].min()) & (rates["sum"] >= 5)]
            if len(odd):
                name, rate = odd["mean"].idxmax(), odd["mean"].max()
                lines = self.rows["line"][marked.index[marked & (labels[marked.index] == name)]].head(
                    EXAMPLES
                )
                said = f"{rate:.0%} of the test rows of class {name!r} {what}, against {rates['mean'].min():.0%} in another"
                return Finding(check, "leak", said, [f"test line {line}" for line in lines])
        if len(counts := labels.value_counts()) > 1 and counts.nunique() == 1:
            return Finding(
                check,
                "note",
                "the classes are exactly balanced; if they were undersampled, so is the test set",
            )
        return Finding(check, "clean", "no class has unusually many copies or in-between points")

    def _measurements(self) -> np.ndarray | None:
        numbers = self.rows[self.profile.table_columns].select_dtypes("float")
        numbers = numbers.loc[:, numbers.nunique() > 1]
        if not self.is_table or self.coarse or (numbers.nunique() > 10).sum() < 3:
            return None
        return np.asarray(((numbers - numbers.mean()) / numbers.std()).fillna(0))

    def _searched(self) -> np.ndarray:
        fresh = self.rows[self.is_test].drop(self.twin.index).sort_values("id")
        return np.sort(fresh.index[:SAMPLE])

    def _nearly_equal_numbers(self) -> pd.Series | None:
        """Rows a hundred times closer to one training row than to the tenth nearest, as rounding or jitter leaves."""
        if (X := self._measurements()) is None:
            return None
        train, test = self.rows[~self.is_test].drop_duplicates("content").index.to_numpy(), self._searched()
        if not len(test):
            return pd.Series([], dtype=int)
        distances, nearest = _search(X[train], X[test], min(NEIGHBOURS, len(train)))
        close = distances[:, 0] < 0.01 * distances[:, -1]
        return pd.Series(train[nearest[close, 0]], test[close])

    def _collinear(self) -> pd.Series:
        X, test = self._measurements(), self._searched()
        distinct = self.rows.drop_duplicates("content").index.to_numpy()
        if X is None or not len(test) or len(distinct) <= NEIGHBOURS:
            return pd.Series([], dtype=bool)
        _, nearest = _search(X[distinct], X[test], NEIGHBOURS + 1)
        rays = X[distinct[nearest[:, 1:]]] - X[test][:, None]
        rays /= np.linalg.norm(rays, axis=2, keepdims=True) + 1e-12
        cosines = abs(np.triu(rays @ rays.transpose(0, 2, 1), 1))
        return pd.Series(cosines.max(axis=(1, 2)) > 0.99999, test)


def _search(among: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to 15 columns scikit-learn would build a tree, which is far slower for so few rows to look up."""
    distances, nearest = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(among).kneighbors(rows)
    return distances, nearest
