"""`dvc.yaml` expanded over `params.yaml` into plain records, without the cost of importing DVC."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path, PurePosixPath
from typing import Any

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Params
from skewlab.base.settings import read_yaml

FORMAT_KEY, FORMAT = "workspace_format", 1


@dataclass(frozen=True)
class Stage:
    kind: str
    key: str
    study: str
    description: str
    deps: tuple[str, ...]
    params: tuple[str, ...]
    outs: tuple[str, ...]
    block: str  # the map in params.yaml that has `key`

    @property
    def name(self) -> str:
        return f"{self.kind}@{self.key}"


def format_of(graph: dict[str, Any]) -> int:
    listed = [each for each in graph.get("vars", []) if isinstance(each, dict)]
    return max((each.get(FORMAT_KEY, 0) for each in listed), default=0)


def read_stages(root: Path, params: Params) -> dict[str, Stage]:
    maps = params.model_dump(mode="json")
    stages = []
    if (found := format_of(graph := read_yaml(root / "dvc.yaml"))) != FORMAT:
        fix = (
            "Upgrade skewlab"
            if found > FORMAT
            else "Run `skewlab init .`, which keeps your data and your own stages"
        )
        raise SkewlabError(
            f"This workspace has format {found}, and this skewlab uses format {FORMAT}. {fix}."
        )
    for kind, definition in graph["stages"].items():
        # Users may add stages of their own, which are no study's.
        block = str(definition.get("foreach")).strip("${}")
        for key, item in (maps.get(block) or {}).items():
            stages.append(_stage(kind, block, key, item, definition["do"]))
    return {stage.name: stage for stage in stages}


def upstream(stages: Collection[Stage]) -> dict[str, list[str]]:
    """The stages that each one waits for. As in DVC, an output counts if it is, holds or lies in an input."""
    makers = {out: stage.name for stage in stages for out in stage.outs}
    below = defaultdict(set)
    for out, name in makers.items():
        for folder in _folders(out):
            below[folder].add(name)
    feeding = {
        dep: below[dep] | {makers[path] for path in (dep, *_folders(dep)) if path in makers}
        for dep in {dep for stage in stages for dep in stage.deps}
    }
    return {stage.name: sorted({name for dep in stage.deps for name in feeding[dep]}) for stage in stages}


def _folders(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents]


def _stage(kind: str, block: str, key: str, item: dict[str, Any], template: dict[str, Any]) -> Stage:
    def filled(text: str) -> str:
        scope: Any = {"key": key, "item": item}
        return re.sub(r"\$\{(.*?)\}", lambda found: str(reduce(getitem, found[1].split("."), scope)), text)

    def paths(*sections: str) -> tuple[str, ...]:
        entries = [entry for section in sections for entry in template.get(section, [])]
        return tuple(filled(entry if isinstance(entry, str) else next(iter(entry))) for entry in entries)

    description = filled(template.get("desc", ""))
    outs = paths("outs", "metrics", "plots")
    return Stage(kind, key, item.get("study", key), description, paths("deps"), paths("params"), outs, block)
