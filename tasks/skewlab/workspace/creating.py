"""Making a workspace."""

import logging
import shutil
from contextlib import chdir
from pathlib import Path

from dvc.config import Config
from dvc.exceptions import DvcException
from dvc.repo import Repo
from ruamel.yaml import YAML

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing, write_text
from skewlab.base.params import BLOCKS
from skewlab.base.settings import read_yaml
from skewlab.workspace import CODE, PACKAGE, Workspace
from skewlab.workspace.graph import FORMAT, FORMAT_KEY, format_of

TEMPLATE = PACKAGE / "template"
FILES = {"graph.yaml": "dvc.yaml", "dvcignore": ".dvcignore", "gitignore": ".gitignore"}


def create(folder: Path) -> Workspace:
    """On a clone or an existing workspace, this relinks the code, and brings an older graph up to date."""
    workspace = Workspace(folder.resolve())
    root = workspace.root
    if (root / "params.yaml").exists() and (root / CODE).is_symlink():
        workspace.link_code()
        _upgrade(root)
        return workspace
    if taken := [name for name in ("dvc.yaml", "params.yaml", "dags", CODE) if (root / name).exists()]:
        raise SkewlabError(f"{folder} already has {taken[0]}. Choose a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    is_new = not (root / ".git").exists()
    branch = workspace.git("config", "init.defaultBranch", check=False) or "main"
    workspace.git("-c", f"init.defaultBranch={branch}", "init", "--quiet")
    _start_dvc(root)
    for source, name in FILES.items():
        with (root / name).open("a", encoding="utf-8") as file:  # after any lines of the user's own
            file.write("\n" * bool(file.tell()) + (TEMPLATE / source).read_text("utf-8"))
    _copy_dags(root)
    workspace.link_code()
    write_text(root / "params.yaml", "".join(f"{block}: {{}}\n" for block in BLOCKS))
    if is_new:
        # `dvc exp` and `dvc metrics diff` need a first commit. The user's own files are not put in it.
        workspace.git("add", ".dvc", "dags", CODE, "params.yaml", *FILES.values())
        workspace.git(*workspace.identity(), "commit", "--quiet", "--message", "Start a skewlab workspace")
    return workspace


def _upgrade(root: Path) -> None:
    """skewlab's own stages and DAG files are replaced. The user's stay."""
    if format_of(read_yaml(root / "dvc.yaml")) >= FORMAT:
        return
    yaml = YAML()
    yaml.width = 200
    graph, current = yaml.load(root / "dvc.yaml"), yaml.load(TEMPLATE / "graph.yaml")
    graph["stages"].update(current["stages"])
    graph["vars"] = [*current["vars"], *(each for each in graph.get("vars", []) if FORMAT_KEY not in each)]
    _copy_dags(root)
    with replacing(root / "dvc.yaml") as temporary:
        yaml.dump(graph, temporary)


def _copy_dags(root: Path) -> None:
    shutil.copytree(
        TEMPLATE / "dags", root / "dags", ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
    )


def _start_dvc(root: Path) -> None:
    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        if not (root / ".dvc").exists():
            with chdir(root):
                Repo.init().close()
        with Config(str(root / ".dvc")).edit() as config:
            config["core"].update(analytics=False, check_update=False)
    except DvcException as error:
        raise SkewlabError(str(error)) from None
