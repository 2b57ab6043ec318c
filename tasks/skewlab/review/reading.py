"""Two tables, or two folders of class folders, read as one set of rows for an audit."""

from pathlib import Path

import numpy as np
import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data.images import import_images
from skewlab.data.read import column_name
from skewlab.data.rows import prepare_rows
from skewlab.data.values import infer_kinds
from skewlab.review.auditing import Audit
from skewlab.studies.file import read_user_data

SIDE, NO_LABEL = "audit side", "audit label"


def read_audit(train: Path, test: Path, roles: dict[str, str], drop: list[str], decimal: str | None) -> Audit:
    """Without `label` and `text`, a column called label and the one column of prose stand in."""
    roles = {"image": "image"} | roles if train.is_dir() else dict(roles)
    tables = [read_user_data(path, list(roles.values()), roles.get("image")) for path in (train, test)]
    for path, table in zip((train, test), tables, strict=True):
        if table.empty:
            raise SkewlabError(f"{path} has no rows. Check the file.")
    both = pd.concat([tables[0].assign(**{SIDE: "train"}), tables[1].assign(**{SIDE: "test"})], join="inner")
    if len(both.columns) == 1:
        raise SkewlabError(
            f"{train.name} and {test.name} have no column in common. Give both the same header."
        )
    lines, both = (
        both.index.to_numpy(),
        both.set_axis(tables[0].index.append(tables[1].index + tables[0].index.max())),
    )
    if "label" in both:
        roles.setdefault("label", "label")
    if not {"text", "image"} & roles.keys():
        others = both.drop(columns=[*map(column_name, [*roles.values(), *drop])], errors="ignore")
        prose = [
            name for name, kind in infer_kinds(others.head(5000), ".", False).items() if kind.name == "text"
        ]
        roles |= {"text": prose[0]} if len(prose) == 1 else {}

    # Rows without a label are still rows that can leak.
    label = column_name(roles.get("label", NO_LABEL))
    both[label] = both[label].where(both[label].str.strip() != "", "(empty)") if "label" in roles else "any"
    reading = {
        "path": "",
        "label": label,
        "split": SIDE,
        "drop": drop,
        "decimal": decimal,
        "day_first": False,
    }
    data = Data.parse(roles | reading, "")
    images = import_images(both[column_name(data.image)], None) if data.image else None
    rows, profile = prepare_rows(both, data, images)
    rows["line"] = lines[np.searchsorted(both.index, rows["line"])]
    return Audit(rows, profile, "label" in roles)
