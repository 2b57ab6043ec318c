"""Opening what a study's `refit` stage saved."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json
from skewlab.base.params import Params
from skewlab.base.status import MODEL_FORMAT

if TYPE_CHECKING:
    from skewlab.recommending.advice import Adviser


def read_model(root: Path, name: str, ranks: bool) -> dict[str, Any]:
    """`model.json`, if it is of the kind that is asked for."""
    if not (path := root / "models" / name / "model.json").exists():
        Params.read(root).study(name)
        raise SkewlabError(f"{name} has no model yet. Run `skewlab run {name}`, or `dvc pull` in a clone.")
    saved: dict[str, Any] = read_json(path)
    if saved["format"] > MODEL_FORMAT:
        raise SkewlabError(f"The model of {name} was saved by a newer skewlab. Upgrade this one.")
    if not saved["tracks"]:
        raise SkewlabError(f"No cell of {name} ran, so it has no model. Its report says why.")
    if saved.get("ranks", False) != ranks:
        use = "classifies rows: use `skewlab predict`" if ranks else "ranks books: use `skewlab recommend`"
        raise SkewlabError(f"{name} {use}.")
    return saved


def load_adviser(root: Path, name: str) -> "Adviser":
    read_model(root, name, ranks=True)
    adviser: Adviser = joblib.load(root / "models" / name / "main.joblib")
    return adviser
