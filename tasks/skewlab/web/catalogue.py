"""The studies of a workspace, read when first needed and again when their files change."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from flask import current_app
from werkzeug.exceptions import NotFound, ServiceUnavailable

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.files import read_json
from skewlab.base.params import Params
from skewlab.predicting import StudyModel
from skewlab.recommending.advice import Adviser
from skewlab.saved import load_adviser
from skewlab.web.answering import Answerer
from skewlab.web.moods import Groups

Value = TypeVar("Value")
DOCUMENTS = {
    "index.html": "Report",
    "data_docs/rows.html": "Data Docs: rows",
    "data_docs/split.html": "Data Docs: split",
}


@dataclass(frozen=True)
class Listing:
    """What can be said of a study without loading its model."""

    name: str
    trained: bool
    synthetic: bool
    classes: list[str]
    rows: int | None
    verdict: list[str]
    documents: dict[str, str]  # by path in the study's reports
    has_mood: bool
    has_passages: bool
    ranks: bool


class Catalogue:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._kept: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def names(self) -> list[str]:
        return self._fresh(
            "params.yaml", [self.root / "params.yaml"], lambda: list(Params.read(self.root).studies)
        )

    def folder(self, kind: str, name: str) -> Path:
        """Only a name that `params.yaml` lists becomes part of a path."""
        if name not in (names := self.names()):
            raise NotFound(str(unknown("study", name[:60], names)))
        return self.root / kind / name

    def listing(self, name: str) -> Listing:
        reports = self.folder("reports", name)
        summary = self._json(reports / "summary.json")
        about = self.folder("models", name) / "model.json"
        model = self._fresh(f"models/{name}/model.json", self._model_files(name), lambda: self._json(about))
        return Listing(
            name=name,
            trained=bool(model.get("tracks")),
            synthetic=bool(summary.get("origin", {}).get("synthetic")),
            classes=model.get("classes", []),
            rows=summary.get("rows"),
            verdict=summary.get("verdict", []),
            documents={path: title for path, title in DOCUMENTS.items() if (reports / path).is_file()},
            has_mood=self._groups_file(name).is_file(),
            has_passages="cutting" in model,
            ranks="ranks" in model,
        )

    def adviser(self, name: str) -> Adviser:
        files = self._model_files(name)
        return self._fresh(f"models/{name}/main.joblib", files, lambda: load_adviser(self.root, name))

    def answerer(self, name: str) -> Answerer:
        rows = self.folder("work", name) / "rows" / "rows.parquet"
        return self._fresh(
            f"models/{name}", self._model_files(name), lambda: Answerer(StudyModel(self.root, name), rows)
        )

    def groups(self, name: str) -> Groups:
        if not (path := self._groups_file(name)).is_file():
            raise NotFound(
                f"{name} has nothing to rank by mood. That takes word-list labels and a group column."
            )
        return self._fresh(str(path.relative_to(self.root)), [path], lambda: Groups(read_json(path)))

    def _model_files(self, name: str) -> list[Path]:
        return sorted(self.folder("models", name).glob("*"))

    def _groups_file(self, name: str) -> Path:
        return self.folder("work", name) / "labelled" / "groups.json"

    def _json(self, path: Path) -> dict[str, Any]:
        """Empty for a file that is missing or damaged, so that one study cannot take the list down."""
        try:
            return dict(read_json(path))
        except (OSError, ValueError, TypeError):
            return {}

    def _fresh(self, what: str, files: Iterable[Path], load: Callable[[], Value]) -> Value:
        """Without files, what was loaded last: DVC removes a model for as long as its refit takes."""
        # Stamped before loading: a file replaced meanwhile is then read again by the next request.
        stamp = [*map(_stamp, files)]
        with self._locks.setdefault(what, threading.Lock()):
            if what not in self._kept or stamp not in ([], self._kept[what][0]):
                self._kept.pop(what, None)
                try:
                    self._kept[what] = stamp, load()
                except SkewlabError as error:
                    raise ServiceUnavailable(str(error)) from None
                except Exception as error:  # a damaged pickle can raise anything
                    current_app.logger.error("Cannot read %s: %r", what, error)
                    raise ServiceUnavailable(
                        f"Cannot read {what}. If a run is writing it, try again; if not, `skewlab run` rebuilds it."
                    ) from None
            value: Value = self._kept[what][1]
            return value


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


def catalogue() -> Catalogue:
    """The running app's."""
    found: Catalogue = current_app.extensions["catalogue"]
    return found
