"""What a task asks of DVC. It uses the library: each `dvc` command would start, and read the graph, again."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.utils.serialize import dump_yaml, load_yaml

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing
from skewlab.orchestration.run import Final, Record, pack, unpack
from skewlab.workspace import Workspace
from skewlab.workspace.running import REFUSED


class Pipeline:
    """Stages go by their names in DVC, which for tracked data is the path of a `.dvc` file."""

    def __init__(self, workspace: Workspace, repo: Repo) -> None:
        self.root, self.repo = workspace.root, repo

    @classmethod
    @contextmanager
    def locked(cls, workspace: Workspace) -> Iterator[Self]:
        """DVC lets go of its lock while a stage's command runs, so others run beside it."""
        try:
            with Repo(str(workspace.root), _wait_for_lock=True) as repo, lock_repo(repo):
                repo.scm_context.quiet = True
                yield cls(workspace, repo)
        except DvcException as error:
            cause = str(error.__cause__ or "")
            if cause.endswith(f"exited with {REFUSED}"):
                raise Final(f"{error}. The cause is above.") from None
            workspace.check_locks()
            raise SkewlabError(": ".join(filter(None, [str(error), cause]))) from None

    def _stages(self, names: Iterable[str]) -> list[Any]:
        stages = {stage.addressing: stage for stage in self.repo.index.stages}
        return [stages[name] for name in names]

    def before(self, names: list[str]) -> list[str]:
        """Every other stage that these rest on, earliest first."""
        plan = plan_repro(get_active_graph(self.repo.index.graph), self._stages(names))
        return [stage.addressing for stage in plan if stage.addressing not in names]

    def stale(self, names: Iterable[str], allow_missing: bool = False) -> list[str]:
        return [
            stage.addressing
            for stage in self._stages(names)
            if not (stage.always_changed or stage.is_callback) and stage.changed(allow_missing)
        ]

    def reproduce(self, names: list[str], force: bool = False) -> bool:
        """Returns whether there was anything to do."""
        return bool(names and self.repo.reproduce(names, single_item=True, force=force))

    def entry(self, name: str) -> dict[str, Any]:
        return dict(load_yaml(self.root / "dvc.lock")["stages"][name])

    def uncached(self, name: str) -> dict[str, str]:
        return pack(self.root, (out.def_path for out in self._stages([name])[0].outs if not out.use_cache))

    def gather(self, records: Mapping[str, Record]) -> None:
        """Take in the lock entries and uncached outputs of stages that may have run elsewhere."""
        path = self.root / "dvc.lock"
        lock = (path.exists() and load_yaml(path)) or {"schema": "2.0"}
        entries = lock.get("stages", {}) | {name: each.entry for name, each in records.items() if each.entry}
        if entries != lock.get("stages", {}):
            with replacing(path) as temporary:
                dump_yaml(temporary, lock | {"stages": entries})
            self.repo._reset()
        for record in records.values():
            if record.entry:
                unpack(self.root, record.files)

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
