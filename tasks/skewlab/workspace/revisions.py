"""A study's results as they were at a git revision or DVC experiment."""

import io
import json
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import pandas as pd
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.scm import resolve_rev
from ruamel.yaml import YAML

from skewlab.base.errors import SkewlabError
from skewlab.review.comparing import Version
from skewlab.workspace import CODE, Workspace

WORKSPACE = "workspace"
PREDICTIONS = "reports/{}/predictions.parquet"


class Revision:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.root, self.name, self.repo = workspace.root, name, None
        if name != WORKSPACE:
            try:
                with Repo(str(self.root)) as current:
                    self.repo = Repo(str(self.root), rev=resolve_rev(current.scm, name))
            except DvcException:
                raise SkewlabError(f"{name!r} is not a revision. See `git log` and `dvc exp list`.") from None
        self.lock = YAML(typ="safe").load(self._read("dvc.lock") or b"stages: {}")["stages"]
        self.studies = list(YAML(typ="safe").load(self._read("params.yaml") or b"studies: {}")["studies"])

    def _open(self, path: str) -> BinaryIO:
        """DVC's file system serves files from git, from its cache, and from its remote."""
        file: BinaryIO = (
            self.repo.dvcfs.open(f"/{path}", "rb") if self.repo else (self.root / path).open("rb")
        )
        return file

    def _read(self, path: str) -> bytes | None:
        with suppress(FileNotFoundError, DvcException), self._open(path) as file:
            return file.read()
        return None

    def _predictions(self, study: str) -> BinaryIO:
        try:
            return self._open(PREDICTIONS.format(study))
        except (FileNotFoundError, DvcException):
            fix = "dvc fetch --all-commits" if self.repo else "dvc pull"
            raise SkewlabError(
                f"The predictions of {study} at {self.name} are not in DVC's cache. "
                f"Commit dvc.lock with each table, and run `{fix}`."
            ) from None

    def version(self, study: str) -> Version | None:
        summary, table = (self._read(f"reports/{study}/{name}") for name in ("summary.json", "table.csv"))
        if study not in self.studies or summary is None or table is None:
            return None
        made = {out["path"]: out["md5"] for out in self.lock.get(f"report@{study}", {}).get("outs", [])}
        saved = json.loads(summary)
        keys = {key for block in saved["parameters"].values() for key in block}
        code = {
            dep["path"].removeprefix(f"{CODE}/"): dep["md5"]
            for stage, entry in self.lock.items()
            if stage.partition("@")[2] in keys
            for dep in entry.get("deps", [])
            if dep["path"].startswith((CODE, "expectations/"))
        }
        return Version(
            saved,
            pd.read_csv(io.BytesIO(table), dtype="str", na_filter=False),
            code,
            made.get(PREDICTIONS.format(study)),
            partial(self._predictions, study),
        )
