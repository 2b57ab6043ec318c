"""Commits and worktrees that leave the user's branch, index and files as they are."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from skewlab.base.errors import Final
from skewlab.base.params import Params
from skewlab.workspace import CODE, Workspace
from skewlab.workspace.graph import read_stages

PROJECT = ("params.yaml", "dvc.yaml", "dvc.lock", ".dvc/config", "*.dvcignore", "*.dvc", "*.gitignore", CODE)
ABANDONED_AFTER = 7 * 24 * 3600


def capture(workspace: Workspace, params: str | None = None) -> str:
    """A git tree: HEAD, with the graph's files as they are on disk, and `params` as `params.yaml`.

    Other uncommitted files may be private or large, so they stay out.
    """
    stages = read_stages(workspace.root, Params.read(workspace.root)).values()
    paths = {
        path for stage in stages for path in (*stage.deps, *stage.outs) if not path.startswith(("/", ".."))
    }
    with TemporaryDirectory() as folder:

        def git(*arguments: str, text: str = "") -> str:
            return workspace.git(*arguments, text=text, environment={"GIT_INDEX_FILE": f"{folder}/index"})

        git("read-tree", resolve(workspace, "HEAD") or "--empty")
        files = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *PROJECT, *paths)
        git("update-index", "--add", "--remove", "-z", "--stdin", text=files)
        if params is not None:
            blob = git("hash-object", "-w", "--stdin", text=params)
            git("update-index", "--add", "--cacheinfo", f"100644,{blob},params.yaml")
        return git("write-tree")


def resolve(workspace: Workspace, revision: str) -> str:
    """Its hash, or nothing."""
    return workspace.git("rev-parse", "--quiet", "--verify", revision, check=False)


def _commit(workspace: Workspace, tree: str, parent: str, message: str) -> str:
    return workspace.git(
        *workspace.identity(), "commit-tree", tree, *("-p", parent) * bool(parent), text=message + "\n"
    )


def _inputs_ref(commit: str) -> str:
    return f"refs/skewlab/inputs/{commit}"


def commit_inputs(workspace: Workspace, tree: str, message: str, share: bool) -> str:
    """With `share`, other clones can fetch it: from `origin`, or from here if they are clones of this one."""
    commit = _commit(workspace, tree, resolve(workspace, "HEAD"), message)
    workspace.git("update-ref", _inputs_ref(commit), commit)
    if share and "origin" in workspace.git("remote").split():
        workspace.git("push", "--quiet", "origin", _inputs_ref(commit))
    return commit


def commit_results(workspace: Workspace, tree: str, branch: str, message: str) -> str:
    ref = f"refs/heads/{branch}"
    if f"branch {ref}" in workspace.git("worktree", "list", "--porcelain").splitlines():
        raise Final(f"{branch} is checked out, and results never go on your branch. Switch to another.")
    tip = resolve(workspace, ref)
    if tip and workspace.git("log", "-1", "--format=%T %B", tip) == f"{tree} {message}":
        return tip  # an earlier try of the same task got this far
    commit = _commit(workspace, tree, tip or resolve(workspace, "HEAD"), message)
    workspace.git("update-ref", ref, commit, tip)
    return commit


def worktree(workspace: Workspace, commit: str) -> Workspace:
    """The worktree of a run's inputs on this machine. The first task that needs it makes it."""
    with _worktrees(workspace) as folder:
        tree = Workspace(folder / commit[:16])
        ready = tree.root / ".skewlab" / "ready"
        if not ready.exists():
            for other in folder.glob("*/"):
                if other == tree.root or time.time() - other.stat().st_mtime > ABANDONED_AFTER:
                    _discard(workspace, other)
            if not resolve(workspace, _inputs_ref(commit)):
                workspace.git("fetch", "--quiet", "origin", f"{_inputs_ref(commit)}:{_inputs_ref(commit)}")
            workspace.git("worktree", "add", "--quiet", "--force", "--detach", str(tree.root), commit)
            _share_caches(workspace, tree)
            if (tree.root / CODE).is_symlink():
                tree.link_code()
            ready.touch()
        tree.root.touch()
    return tree


def remove_worktree(workspace: Workspace, commit: str) -> None:
    with _worktrees(workspace) as folder:
        _discard(workspace, folder / commit[:16])


@contextmanager
def _worktrees(workspace: Workspace) -> Iterator[Path]:
    folder = workspace.root / ".skewlab" / "worktrees"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        yield folder


def _discard(workspace: Workspace, path: Path) -> None:
    workspace.git("worktree", "remove", "--force", "--force", str(path), check=False)
    shutil.rmtree(path, ignore_errors=True)


def _share_caches(workspace: Workspace, tree: Workspace) -> None:
    from dvc.config import Config

    # As DVC has read them, paths are absolute, and credentials from config.local are merged in.
    settings = Config(str(workspace.root / ".dvc"))
    with Config(str(tree.root / ".dvc")).edit("local") as local:
        local["cache"] = {"dir": str(workspace.root / ".dvc" / "cache")} | settings["cache"]
        local["remote"] = settings["remote"]
        local["core"] = settings["core"] | {"site_cache_dir": str(tree.root / ".skewlab" / "dvc")}
    workspace.cache.mkdir(parents=True, exist_ok=True)
    tree.cache.parent.mkdir(exist_ok=True)
    tree.cache.symlink_to(workspace.cache)
