"""A workspace: a git and DVC repository with `dvc.yaml`, `params.yaml` and a link to the installed code."""

import os
import subprocess
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from skewlab.base.errors import SkewlabError
from skewlab.base.fingerprint import PACKAGE

CODE = "tasks/skewlab"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        here = (start or Path.cwd()).resolve()
        for folder in (here, *here.parents):
            if all((folder / name).exists() for name in (".dvc", "dvc.yaml", "params.yaml")):
                return cls(folder)
        raise SkewlabError(f"{here} is not in a workspace. Make one with `skewlab init DIR`, and go there.")

    @property
    def cache(self) -> Path:
        return self.root / ".skewlab" / "cache"

    def link_code(self) -> None:
        """Point `tasks/skewlab` at the running package. Stages depend on it, so changed code makes them stale."""
        link = self.root / CODE
        if link.resolve() == PACKAGE:
            return
        if link.exists() and not link.is_symlink():
            raise SkewlabError(
                f"{link} is not the code that is running. Use this checkout's own .venv/bin/skewlab."
            )
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
        # In a clone, the committed link is another machine's. This one's is not a change to commit.
        self.git("update-index", "--skip-worktree", CODE, check=False)

    def git(
        self,
        *arguments: str,
        check: bool = True,
        text: str = "",
        environment: Mapping[str, str] | None = None,
    ) -> str:
        """`text` is its standard input."""
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env={**os.environ, **(environment or {})},
            input=text,
            capture_output=True,
            text=True,
        )
        if check and done.returncode:
            raise SkewlabError(f"git {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout.strip()

    def identity(self) -> tuple[str, ...]:
        """Arguments that let git commit where the user has not told it their name."""
        if self.git("var", "GIT_COMMITTER_IDENT", check=False):
            return ()
        return ("-c", "user.name=skewlab", "-c", "user.email=skewlab@localhost")

    def environment(self) -> dict[str, str]:
        """For DVC and the stages that it starts: this installation's commands first, and no analytics."""
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
        return {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"}
