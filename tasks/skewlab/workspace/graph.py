"""`dvc.yaml` expanded over `params.yaml` into plain records, without the cost of importing DVC."""

import re
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from skewlab.base.params import Params
from skewlab.base.settings import read_yaml


@dataclass(frozen=True)
class Stage:
    kind: str
    key: str
    study: str
    description: str
    deps: tuple[str, ...]
    params: tuple[str, ...]
    outs: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.kind}@{self.key}"


def read_stages(root: Path, params: Params) -> dict[str, Stage]:
    maps = params.model_dump(mode="json")
    stages = []
    for kind, definition in read_yaml(root / "dvc.yaml")["stages"].items():
        if "foreach" in definition:  # users may add plain stages of their own
            for key, item in maps.get(definition["foreach"].strip("${}"), {}).items():
                stages.append(_stage(kind, key, item, definition["do"]))
    return {stage.name: stage for stage in stages}


def _stage(kind: str, key: str, item: dict[str, Any], template: dict[str, Any]) -> Stage:
    def filled(text: str) -> str:
        scope = {"key": key, "item": item}
        return re.sub(r"\$\{(.*?)\}", lambda found: str(reduce(getitem, found[1].split("."), scope)), text)

    def paths(*sections: str) -> tuple[str, ...]:
        entries = [entry for section in sections for entry in template.get(section, [])]
        return tuple(filled(entry if isinstance(entry, str) else next(iter(entry))) for entry in entries)

    description = filled(template.get("desc", ""))
    outs = paths("outs", "metrics", "plots")
    return Stage(kind, key, item.get("study", key), description, paths("deps"), paths("params"), outs)
