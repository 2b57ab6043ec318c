"""A table of text becomes a study's rows: typed, labelled, and with ids that do not depend on file order."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.params import ROLES, Data
from skewlab.data.giveaways import giveaway
from skewlab.data.read import column_name, require_columns
from skewlab.data.values import Kind, as_category, convert, date_kind, infer_kinds, tidy

MAX_CLASSES = 200
RESERVED = {*ROLES, "id", "line", "content", "sketch"}


@dataclass(frozen=True)
class Column:
    """An input that a model may read: its name in the user's file, and how it is read."""

    source: str
    kind: Kind


@dataclass
class Profile:
    """What was read, and what was left out and why."""

    classes: list[str]
    inputs: dict[str, Column]
    unlabelled: int = 0
    broken_images: int = 0
    set_aside: dict[str, int] = field(default_factory=dict)
    spellings: dict[str, list[str]] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Profile":
        inputs = {
            name: Column(each["source"], Kind(**each["kind"])) for name, each in saved["inputs"].items()
        }
        return cls(**{**saved, "inputs": inputs})

    @property
    def table_columns(self) -> list[str]:
        return [name for name, column in self.inputs.items() if column.kind.name not in ("text", "image")]

    def describe(self, rows: int) -> list[str]:
        lines = [f"{rows:,} rows in {len(self.classes)} classes."]
        lines += [f"Set aside {self.unlabelled:,} rows without a label."] * bool(self.unlabelled)
        lines += [f"Set aside {self.broken_images:,} rows whose image is missing or broken."] * bool(
            self.broken_images
        )
        lines += [f"Set aside class {name!r} ({count:,} rows)." for name, count in self.set_aside.items()]
        lines += [
            f"Read {', '.join(names)} as one class, {name!r}." for name, names in self.spellings.items()
        ]
        return lines + [
            f"Column {name!r} is not trained on: it is {why}." for name, why in self.dropped.items()
        ]


def prepare_rows(
    table: pd.DataFrame, data: Data, images: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, Profile]:
    """Rows sorted by id. Role columns take their role's name: `label`, `text`, `group` and so on.

    `images` is the image column after `import_images`.
    """
    require_columns(
        table.columns, [*data.roles.values(), *data.more_text, *data.drop, *data.keep, *data.categorical]
    )
    table = table.rename(columns=column_name)
    roles = {role: column_name(name) for role, name in data.roles.items()}
    if sum(name == roles["label"] for name in roles.values()) > 1:
        raise SkewlabError(f"Column {data.label!r} is the label, so it can play no other role.")

    labels, spellings = merge_labels(table[roles["label"]])
    aside = labels.isin([find_class(name, [*labels.unique(), name]) for name in data.set_aside])
    profile = Profile([], {}, int((labels == "").sum()), spellings=spellings)
    profile.set_aside = labels[aside].value_counts().sort_index().to_dict()
    used = (labels != "") & ~aside
    if images is not None:
        profile.broken_images = int((used & (images["image"] == "")).sum())
        used &= images["image"] != ""
    table, labels = table[used], labels[used]
    profile.classes = sorted(labels.unique(), key=str.casefold)
    if len(profile.classes) > MAX_CLASSES:
        raise SkewlabError(
            f"Column {data.label!r} has {len(profile.classes):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Check that it is the label, or merge classes."
        )

    columns = {"label": labels, **_role_columns(table, roles, data)}
    if images is not None:
        columns |= dict(images[used].items())
    profile.inputs = {role: Column(roles[role], Kind(role)) for role in ("text", "image") if role in roles}
    for name in (more_text := [*map(column_name, data.more_text)]):
        if name in RESERVED or name in roles.values():
            raise SkewlabError(
                f"Column {name!r} cannot be under `more_text`, since that name has another role."
            )
        columns[name], profile.inputs[name] = tidy(table[name]), Column(name, Kind("text"))
    columns |= _feature_columns(table.drop(columns=[*roles.values(), *more_text]), labels, data, profile)
    if not profile.inputs and len(profile.classes) > 1:
        left_out = "".join(f" {name!r} is {why}." for name, why in profile.dropped.items())
        raise SkewlabError(f"No column is left to learn from.{left_out} Name one with --keep or --text.")
    return _identified(pd.DataFrame(columns), profile), profile


def read_inputs(table: pd.DataFrame, inputs: dict[str, Column]) -> pd.DataFrame:
    """New rows, read as the training rows were."""
    require_columns(table.columns, [column.source for column in inputs.values()])
    table = table.rename(columns=column_name)
    return pd.DataFrame({name: convert(table[column.source], column.kind) for name, column in inputs.items()})


def merge_labels(column: pd.Series) -> tuple[pd.Series, dict[str, list[str]]]:
    """One class for spellings that differ in case or spacing, named by the most common of them."""
    counts = column.value_counts()
    written = pd.Series(counts.index, dtype="str")
    shown = (
        tidy(written).str.replace(r"\s+", " ", regex=True).str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    )
    seen = pd.DataFrame({"key": as_category(written), "shown": shown, "rows": counts.to_numpy()})
    ranked = (
        seen.groupby(["key", "shown"], as_index=False).sum().sort_values(["rows", "shown"], ascending=False)
    )
    names = ranked.drop_duplicates("key").set_index("key")["shown"]
    merged = ranked[ranked.duplicated("key", keep=False)].groupby("key")["shown"].agg(sorted)
    labels = column.map(seen["key"].map(names).set_axis(written)).astype("str")
    return labels, {names[key]: spellings for key, spellings in merged.items()}


def class_codes(rows: pd.DataFrame, profile: Profile) -> np.ndarray:
    return np.asarray(pd.Index(profile.classes).get_indexer(rows["label"]), np.int64)


def soft_labels(rows: pd.DataFrame, classes: list[str]) -> np.ndarray:
    """Each row's shares of the classes. A row without scores for any of them is all its own label."""
    shares = np.zeros((len(rows), len(classes)))
    for place, (written, label) in enumerate(zip(rows["scores"], rows["label"], strict=True)):
        try:
            scores = json.loads(written or "{}")
            shares[place] = [max(float(scores.get(name, 0)), 0) for name in classes]
        except (ValueError, TypeError, AttributeError):
            raise SkewlabError(
                f'The scores {written[:60]!r} are not JSON such as {{"joy": 3, "fear": 1}}.'
            ) from None
        shares[place, classes.index(label)] += not shares[place].any()
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def find_class(name: str, classes: list[str]) -> str:
    """The class that `name` means, however it was typed."""
    *keys, key = as_category(pd.Series([*classes, name], dtype="str"))
    if key not in keys:
        raise unknown("class", name, classes)
    return classes[keys.index(key)]


def _role_columns(table: pd.DataFrame, roles: dict[str, str], data: Data) -> dict[str, pd.Series]:
    columns: dict[str, pd.Series] = {
        role: tidy(table[roles[role]]) for role in ("text", "scores") if role in roles
    }
    columns |= {role: as_category(table[roles[role]]) for role in ("group", "split") if role in roles}
    if "time" in roles:
        times = table[roles["time"]]
        kind = infer_kinds(times.to_frame(), data.decimal, data.day_first)[roles["time"]]
        columns["time"] = convert(times, kind if kind.name == "number" else date_kind(times, data.day_first))
    return columns


def _feature_columns(
    table: pd.DataFrame, labels: pd.Series, data: Data, profile: Profile
) -> dict[str, pd.Series]:
    drop, keep, categorical = (
        {*map(column_name, names)} for names in (data.drop, data.keep, data.categorical)
    )
    profile.dropped = dict.fromkeys(sorted(drop), "listed under `drop`")
    kinds = infer_kinds(
        table.drop(columns=list(drop | categorical), errors="ignore"), data.decimal, data.day_first
    )
    kinds |= dict.fromkeys(categorical & set(table.columns) - drop, Kind("category"))
    columns = {}
    for source, kind in sorted(kinds.items()):
        values = convert(table[source], kind)
        if kind.name == "text":
            profile.dropped[source] = "free text, which is read only from `text` and `more_text`"
        elif source not in keep and (reason := giveaway(values, kind, labels)):
            profile.dropped[source] = reason
        else:
            name = source
            while name in RESERVED or (name != source and name in kinds):
                name += "_"
            columns[name], profile.inputs[name] = values, Column(source, kind)
    return columns


def _identified(rows: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    """`content` is equal for rows with equal inputs. `id` leaves the label out, so a corrected row keeps it."""

    def digest(frame: pd.DataFrame) -> np.ndarray:
        if frame.columns.empty:
            return np.zeros(len(frame), np.uint64)
        return np.asarray(pd.util.hash_pandas_object(frame, index=False))

    rows = rows.assign(content=digest(rows[list(profile.inputs)]), line=rows.index).reset_index(drop=True)
    rows["id"] = digest(rows.filter(["content", "group", "time", "split"]))
    rows = rows.sort_values(["id", "label"])
    rows["id"] = digest(pd.DataFrame({"id": rows["id"], "copy": rows.groupby("id").cumcount()}))
    return rows.sort_values("id").reset_index(drop=True)
