"""Experiment tables for imbalanced, weakly labelled data that anyone can rebuild."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skewlab.predicting import StudyModel


def load(name: str, workspace: str | Path | None = None) -> "StudyModel":
    """A study's recommended model, from `workspace` or the one around the current folder."""
    from skewlab.predicting import StudyModel
    from skewlab.workspace import Workspace

    return StudyModel(Workspace.find(Path(workspace or ".")).root, name)
