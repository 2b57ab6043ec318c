"""The typed contents of `params.yaml`."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.settings import Settings, read_yaml

# Names end up in paths, shell commands, DVC's dotted keys and Airflow's task ids.
NAME = r"[A-Za-z_][A-Za-z0-9_-]*"
ROLES = ("label", "text", "image", "group", "split", "time", "scores")
BLOCKS = ("labels", "studies", "features", "experiments", "stacks")
OF_POSITIVE_CLASS = ("f1", "precision", "recall")
RANKING = "ndcg_10"  # the objective of a study that ranks books for readers
METRICS = (
    *("macro_f1", "balanced_accuracy", "accuracy", "weighted_f1", "mcc", "g_mean", "roc_auc", "pr_auc"),
    *OF_POSITIVE_CLASS,
    "cost",
    RANKING,
)

Slot = Annotated[str, StringConstraints(pattern=rf"^(features|experiments)/{NAME}$")]
Word = Annotated[str, AfterValidator(lambda word: unicodedata.normalize("NFC", word))]  # as texts are read
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class Data(Settings):
    """Where a study's rows come from, and which column plays which role."""

    path: str
    loader: str = "file"
    options: dict[str, Any] = Field(default_factory=dict)
    label: str = "label"
    text: str | None = None
    image: str | None = None
    group: str | None = None
    split: str | None = None
    time: str | None = None
    scores: str | None = None  # soft labels, as JSON: {"joy": 3, "fear": 1}
    more_text: tuple[str, ...] = ()  # further columns of free text, for features that name a `column`
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None

    @property
    def roles(self) -> dict[str, str]:
        return {role: column for role in ROLES if (column := getattr(self, role))}


class TestSet(Settings):
    about: str = ""
    optimistic: bool = False  # it lets something through on purpose, and its scores are too high


SetName = Annotated[str, StringConstraints(pattern="^[a-z_]+$")]
PASSAGE = "passage"


class Loose(Settings):
    """A second cross-validation that ignores the groups, to show by how much that flatters."""

    name: SetName = "same_group"
    folds: int = Field(10, ge=3, le=20)
    tested: int = Field(1, ge=1, le=20)  # how many of the folds are scored


class Splitting(Settings):
    method: Literal["kfold", "stratified", "rotate", "time", "column"] = "kfold"
    folds: int = Field(5, ge=3, le=20)  # one tests, one validates, one trains
    validation: Literal["auto", "one", "all"] = "auto"
    similarity: float = Field(0.75, ge=0.5, le=1)
    # Further values of the split column, each scored beside `test`.
    test_sets: dict[SetName, TestSet] = Field(default_factory=dict)
    loose: Loose | None = None
    passage: int | None = Field(None, ge=2)  # also score runs of this many test rows as one

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = ["test", *self.test_sets, *[PASSAGE] * bool(self.passage)]
        if len(set(names)) < len(names) or (self.loose and self.loose.name in names):
            raise ValueError("Two test sets share a name: rename one.")
        return self

    @property
    def described(self) -> dict[str, TestSet]:
        """Every test set beside the main one."""
        sets = dict(self.test_sets)
        if self.passage:
            sets[PASSAGE] = TestSet(about=f"{self.passage} test rows in a row, which vote as one.")
        if self.loose:
            about = "Rows drawn at random, so the rest of their group was trained on."
            sets[self.loose.name] = TestSet(about=about, optimistic=True)
        return sets


class Objective(Settings):
    """What "best" means in a study."""

    metric: str = "macro_f1"
    positive: str | None = None
    min_precision: float | None = Field(None, gt=0, le=1)
    costs: dict[str, dict[str, Annotated[float, Field(ge=0)]]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.metric not in METRICS:
            raise ValueError(unknown("metric", self.metric, METRICS))
        if bool(self.costs) != (self.metric == "cost"):
            raise ValueError("`metric: cost` and `costs` go together: give both or neither.")
        if self.min_precision and self.metric != "recall":
            raise ValueError("`min_precision` is a floor under `metric: recall`: set that metric too.")
        return self


class Study(Settings):
    seed: Seed
    data: Data
    split: Splitting
    objective: Objective

    @property
    def ranks(self) -> bool:
        return self.objective.metric == RANKING

    @model_validator(mode="after")
    def _split_has_its_column(self) -> Self:
        role = {"column": "split", "time": "time", "rotate": "group"}.get(self.split.method)
        if role and role not in self.data.roles:
            raise ValueError(f"`method: {self.split.method}` needs a column name in `data.{role}`.")
        return self


class Unlabelled(Data):
    label: str = ""  # for rows that people labelled, if there are any
    text: str


class Labelling(Settings):
    """A word list, and the text that it labels for a study."""

    study: str
    data: Unlabelled
    tokenizer: Literal["words", "kiwi"] = "words"
    seeds: dict[Word, list[Word]] = Field(min_length=2)
    add: dict[Word, list[Word]] = Field(default_factory=dict)
    remove: list[Word] = Field(default_factory=list)
    neutral: Word | None = None  # a class for text without a listed word, which is otherwise left out
    size: int = Field(300, ge=2)  # of the Word2Vec vectors
    neighbours: int = Field(10, ge=0)  # per class
    min_similarity: float = Field(0.7, gt=0, le=1)
    hide: float = Field(0.5, ge=0, le=1)  # the share of training rows whose listed words are hidden
    max_texts: int | None = Field(None, ge=1)
    max_class_rows: int = Field(50_000, ge=1)
    max_test_rows: int = Field(10_000, ge=1)


class Features(Settings):
    study: str
    extractor: str
    options: dict[str, Any] = Field(default_factory=dict)


class Matrix(Settings):
    """A model, and the strategies, settings and seeds to try it under."""

    study: str
    model: str
    strategies: tuple[str, ...] = Field(("none",), min_length=1)
    options: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]] = Field(default_factory=dict)
    strategy_options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    seeds: tuple[Seed, ...] = Field((0,), min_length=1)
    track: Annotated[str, StringConstraints(pattern=f"^{NAME}$")] = "main"
    # Where the split has its own validation rows, a model may train on them, and is cross-validated within them.
    trains_on: Literal["train", "validation", "both"] = "train"

    @property
    def inputs(self) -> tuple[str, ...]:
        """What the model reads, each as `features/NAME` or `experiments/NAME`."""
        raise NotImplementedError


class Experiment(Matrix):
    features: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return (f"features/{self.features}",)


class Stack(Matrix):
    first: Slot
    second: Slot

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.first, self.second)


class Params(Settings):
    labels: dict[str, Labelling] = Field(default_factory=dict)
    studies: dict[str, Study]
    features: dict[str, Features]
    experiments: dict[str, Experiment]
    stacks: dict[str, Stack]
    crawl: dict[str, Any] | None = None  # typed by the crawler, which no stage imports

    @classmethod
    def read(cls, root: Path) -> Self:
        return cls.parse(read_yaml(root / "params.yaml"), "params.yaml")

    @property
    def matrices(self) -> dict[str, Matrix]:
        return {**self.experiments, **self.stacks}

    def study(self, name: str) -> Study:
        if name not in self.studies:
            raise unknown("study", name, self.studies)
        return self.studies[name]

    def matrices_of(self, study: str) -> dict[str, Matrix]:
        return {key: matrix for key, matrix in self.matrices.items() if matrix.study == study}

    def of_study(self, name: str) -> dict[str, dict[str, Any]]:
        """One study's entries in each map, as they were written."""
        written = self.model_dump(mode="json", exclude_unset=True)
        return {
            block: {
                key: entry for key, entry in written.get(block, {}).items() if entry.get("study", key) == name
            }
            for block in BLOCKS
        }

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        entries: dict[str, Labelling | Features | Matrix] = {
            **{f"labels/{key}": value for key, value in self.labels.items()},
            **{f"features/{key}": value for key, value in self.features.items()},
            **{f"experiments/{key}": value for key, value in self.matrices.items()},
        }
        for key in [*self.labels, *self.studies, *self.features, *self.matrices]:
            check_name(key)
        for key in self.experiments.keys() & self.stacks.keys():
            raise ValueError(f"{key!r} names both an experiment and a stack: rename one.")
        for slot, entry in entries.items():
            if entry.study not in self.studies:
                raise ValueError(f"{slot}: {unknown('study', entry.study, self.studies)}")
            siblings = [name for name, other in entries.items() if other.study == entry.study]
            for needed in getattr(entry, "inputs", ()):
                if needed not in siblings:
                    raise ValueError(f"{slot}: {unknown('input', needed, siblings)}")
        for study in self.studies:
            names = ["majority", *(short_name(key, study) for key in self.matrices_of(study))]
            if len(set(names)) < len(names):
                raise ValueError(f"Two experiments of {study!r} would share a name in its table: rename one.")
            if self.studies[study].ranks and any(each.study == study for each in self.stacks.values()):
                raise ValueError(f"Study {study!r} ranks, and takes no stacks: remove them.")
            if len(names) == 1:
                raise ValueError(f"Study {study!r} has no experiment: add one, or remove the study.")
        return self


def check_name(name: str) -> None:
    if not re.fullmatch(NAME, name) or len(name) > 150:
        raise SkewlabError(
            f"{name!r} cannot be a name: start with a letter, and use letters, digits, _ and -."
        )


def short_name(key: str, study: str) -> str:
    """An entry's name within its study. Keys carry the study as a prefix because the maps are flat."""
    return key.removeprefix(f"{study}-")
