"""A workspace: a git and DVC repository with `dvc.yaml`, `params.yaml` and a link to the installed code."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from skewlab.base.errors import SkewlabError
from skewlab.base.fingerprint import PACKAGE

if TYPE_CHECKING:
    from tenacity import RetryCallState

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

    def dvc(self, *arguments: str | Path) -> str:
        """Run a quick DVC command, and return what it prints."""
        done = self._dvc(arguments, {}, capture=True)
        if done.returncode:
            raise SkewlabError(f"dvc {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout

    def track(self, path: str) -> None:
        """`dvc add`. DVC refuses while a stage reads the path, so this waits for that stage."""
        from tenacity import Retrying, retry_if_exception_message, wait_fixed

        def announce(state: "RetryCallState") -> None:
            if state.attempt_number == 1:
                print(f"Waiting for a running stage that reads {path}.", file=sys.stderr, flush=True)

        busy = retry_if_exception_message(match="(?s).* is busy, it is being blocked by")
        Retrying(retry=busy, wait=wait_fixed(2), before_sleep=announce)(self.dvc, "add", path)

    def repro(self, *arguments: str, environment: Mapping[str, str] | None = None) -> bool:
        """`dvc repro`, with its log on standard error. Returns whether it ended well."""
        return not self._dvc(("repro", *arguments), environment or {}, capture=False).returncode

    def check_locks(self) -> None:
        """After DVC has failed: on its own it writes these two files in place, so a kill or a full disk cuts them short."""
        from dvc.schema import COMPILED_LOCKFILE_SCHEMA
        from voluptuous import Invalid

        from skewlab.base.settings import read_yaml

        try:
            if (self.root / "dvc.lock").exists():
                COMPILED_LOCKFILE_SCHEMA(read_yaml(self.root / "dvc.lock"))
        except (SkewlabError, Invalid):
            raise SkewlabError(
                "dvc.lock is damaged. Restore it with `git restore dvc.lock`, or delete it. "
                "The next run takes finished stages from DVC's cache."
            ) from None
        try:
            json.loads((self.root / ".dvc/tmp/rwlock").read_bytes())
        except FileNotFoundError:
            pass
        except ValueError:
            raise SkewlabError(
                ".dvc/tmp/rwlock is damaged. Delete it while nothing runs here: it holds no results."
            ) from None

    def _dvc(
        self, arguments: tuple[str | Path, ...], environment: Mapping[str, str], capture: bool
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            # Without the wait, a stage that ends while another DVC process saves its own is not recorded.
            [sys.executable, "-P", "-m", f"{__name__}.own_dvc", "--wait-for-lock", *arguments],
            cwd=self.root,
            env=self.environment() | dict(environment),
            stdout=subprocess.PIPE if capture else 2,
            stderr=subprocess.PIPE if capture else None,
            text=True,
        )
        if done.returncode:
            self.check_locks()
        return done
