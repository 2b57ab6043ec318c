"""All that skewlab asks of DVC. It uses the library: each `dvc` command would start, and read the graph, again."""

import logging
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from typing import Any, Self

from dvc.exceptions import CacheLinkError, DvcException
from dvc.repo import Repo, lock_repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.stage.exceptions import StageCmdFailedError
from dvc.stage.serialize import to_lockfile

from skewlab.base.errors import REFUSED, Final, SkewlabError
from skewlab.workspace import Workspace, locks


class Pipeline:
    """Stages go by their names in DVC, which for tracked data is the path of a `.dvc` file."""

    def __init__(self, workspace: Workspace, repo: Repo) -> None:
        self.root, self.repo = workspace.root, repo
        self._graph: Any = None

    @classmethod
    @contextmanager
    def locked(cls, workspace: Workspace) -> Iterator[Self]:
        """DVC lets go of its lock while a stage's command runs, so others run beside it."""
        locks.harden_dvc()
        for handler in logging.getLogger("dvc").handlers:  # standard output is for results
            if isinstance(handler, logging.StreamHandler):
                handler.stream = sys.stderr
        logging.getLogger("dvc.stage.run").addFilter(_is_news)
        try:
            # Without the wait, a stage that ends while another process saves its own is not recorded.
            with chdir(workspace.root), Repo(_wait_for_lock=True) as repo, lock_repo(repo):
                locks.mend_rwlock(workspace.root)
                repo.scm_context.quiet = True
                with repo.scm_context:
                    yield cls(workspace, repo)
        except DvcException as error:
            locks.read_lock(workspace.root)
            raise _explained(error) from None

    @property
    def graph(self) -> Any:
        """Read once. DVC forgets its own after every stage."""
        if self._graph is None:
            self._graph = get_active_graph(self.repo.index.graph)
            self._by_name = {stage.addressing: stage for stage in self._graph}
        return self._graph

    def _stages(self, names: Iterable[str]) -> list[Any]:
        return [self._by_name[name] for name in names] if self.graph else []

    def plan(self, names: list[str]) -> list[str]:
        """These stages and all that they rest on, earliest first."""
        return [stage.addressing for stage in plan_repro(self.graph, self._stages(names))] if names else []

    def before(self, names: list[str]) -> list[str]:
        return [name for name in self.plan(names) if name not in names]

    def inputs(self, name: str) -> set[str]:
        """The stages whose outputs this one reads."""
        return {stage.addressing for stage in self.graph.successors(*self._stages([name]))}

    def stale(self, names: Iterable[str], allow_missing: bool = False) -> list[str]:
        return [
            stage.addressing
            for stage in self._stages(names)
            if not (stage.always_changed or stage.is_callback) and stage.changed(allow_missing)
        ]

    def is_due(self, name: str) -> bool:
        return bool(self._stages([name])[0].changed())

    def reproduce(self, name: str, force: bool = False) -> bool:
        """One stage, as `dvc repro --single-item`. Returns whether there was anything to do."""
        (stage,) = self._stages([name])
        try:
            if not stage.reproduce(force=force):
                return False
        except DvcException as error:
            # DVC ignores Ctrl-C while a stage runs.
            if isinstance(error, StageCmdFailedError) and str(error).endswith(f"with {-signal.SIGINT}"):
                raise KeyboardInterrupt from None
            raise _explained(error, name) from None
        if stage.relpath == "dvc.yaml":
            locks.record(self.root, to_lockfile(stage))
            self.repo.scm_context.track_file("dvc.lock")
        else:
            stage.dump(update_pipeline=False)
        return True

    def entry(self, name: str) -> dict[str, Any]:
        return dict(locks.read_lock(self.root)["stages"][name])

    def uncached(self, name: str) -> list[str]:
        return [out.def_path for out in self._stages([name])[0].outs if not out.use_cache]

    def take_in(self, entries: Mapping[str, Any]) -> None:
        """The lock entries of stages that may have run elsewhere."""
        locks.record(self.root, entries)
        self.repo._reset()
        self._graph = None

    def restore(self, names: Iterable[str], fetch: bool) -> None:
        """Check out their outputs. One that is nowhere to be had stays missing, and its stage stale."""
        missing = [
            stage.addressing
            for stage in self._stages(names)
            if any(out.use_cache and out.hash_info and out.status() for out in stage.outs)
        ]
        if missing and fetch:
            self.repo.fetch(missing)
        if missing:
            self.repo.checkout(missing, force=True, allow_missing=True)

    @property
    def has_remote(self) -> bool:
        return bool(self.repo.config["core"].get("remote"))

    def push(self, names: Iterable[str]) -> None:
        stages = self._stages(names)
        if kept := [stage.addressing for stage in stages if any(out.use_cache for out in stage.outs)]:
            self.repo.push(kept, run_cache=False)


def _is_news(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith("> exec skewlab stage")  # it repeats the line before it


def _explained(error: DvcException, stage: str = "") -> SkewlabError:
    if isinstance(error, StageCmdFailedError):
        status = str(error).rpartition(" ")[2]
        if status == str(REFUSED):
            return Final(f"{stage} failed. The cause is above.")
        return SkewlabError(f"{stage} failed, with status {status}.")
    # DVC tries each kind of link with a small file, and does not say why all failed.
    if isinstance(error, CacheLinkError) and shutil.disk_usage(".").free < 2**20:
        return SkewlabError("No space left on the disk for DVC's cache. Free some, and run again.")
    return SkewlabError(": ".join(filter(None, [stage, str(error), str(error.__cause__ or "")])))


def track(workspace: Workspace, path: str) -> None:
    """`dvc add`. DVC refuses while a stage reads the path, so this waits for that stage."""
    from tenacity import RetryCallState, retry, retry_if_exception_message, wait_fixed

    def announce(state: RetryCallState) -> None:
        if state.attempt_number == 1:
            print(f"Waiting for a running stage that reads {path}.", file=sys.stderr, flush=True)

    busy = retry_if_exception_message(match="(?s).* is busy, it is being blocked by")

    @retry(retry=busy, wait=wait_fixed(2), before_sleep=announce)
    def add() -> None:
        with Pipeline.locked(workspace) as pipeline:
            pipeline.repo.add(path)

    add()


def untrack(workspace: Workspace, path: str) -> None:
    """`dvc remove --outs`. What was tracked stays in DVC's cache."""
    with Pipeline.locked(workspace) as pipeline:
        pipeline.repo.remove(f"{path}.dvc", outs=True)
