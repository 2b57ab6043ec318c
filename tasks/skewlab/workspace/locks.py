"""DVC's two lock files, kept whole through a kill or a full disk. On its own, DVC writes both in place."""

import sys
from collections import OrderedDict
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import psutil
from dvc.schema import COMPILED_LOCKFILE_SCHEMA
from dvc.utils.serialize import _common
from ruamel.yaml import YAML, YAMLError
from voluptuous import Invalid

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, replacing


def harden_dvc() -> None:
    # DVC honours the locks of any process that exists. In a container, a killed one can linger unreaped.
    psutil.pid_exists = _is_running
    _common._dump_data = _dump_whole


def _is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _dump_whole(path: str, *arguments: Any, dump: Any = _common._dump_data, **options: Any) -> None:
    with replacing(Path(path)) as temporary:
        dump(str(temporary), *arguments, **options)


def read_lock(root: Path) -> dict[str, Any]:
    if not (path := root / "dvc.lock").exists():
        return {"schema": "2.0", "stages": {}}
    try:
        COMPILED_LOCKFILE_SCHEMA(lock := YAML(typ="safe").load(path))
    except (YAMLError, Invalid):
        raise SkewlabError(
            "dvc.lock is damaged. Restore it with `git restore dvc.lock`, or delete it. "
            "The next run takes finished stages from DVC's cache."
        ) from None
    return dict(lock, stages=lock.get("stages", {}))


def record(root: Path, entries: Mapping[str, Any]) -> None:
    """Put stages' entries into `dvc.lock`. DVC's way keeps comments, and takes seconds a stage in a large graph."""
    lock, yaml = read_lock(root), YAML(typ="safe")
    if entries.items() <= lock["stages"].items():
        return
    lock["stages"].update(entries)
    yaml.default_flow_style = yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.representer.add_representer(OrderedDict, yaml.Representer.represent_dict)
    with replacing(root / "dvc.lock") as temporary:
        yaml.dump(lock, temporary)


def mend_rwlock(root: Path) -> None:
    """It lists the files that running stages use, and holds no results. Call this with DVC's own lock held."""
    if not (path := root / ".dvc/tmp/rwlock").exists():
        return
    try:
        held = read_json(path)
    except ValueError:
        print(".dvc/tmp/rwlock was cut short, and is started afresh.", file=sys.stderr)
        held = {}
    holders = [*held.get("write", {}).values(), *chain.from_iterable(held.get("read", {}).values())]
    if not any(_is_running(holder["pid"]) for holder in holders):
        path.unlink()  # or DVC would warn of each file that a killed run had held
