"""A trigger form applied to `params.yaml`."""

import io
from collections.abc import Iterable
from pathlib import Path

from ruamel.yaml import YAML

from skewlab.base.errors import unknown
from skewlab.base.params import Params, short_name
from skewlab.orchestration.run import Form
from skewlab.workspace.graph import Stage, read_stages, upstream


def overridden(root: Path, study: str, form: Form) -> str:
    """The text of `params.yaml` as the form would have it. The file itself stays as it is."""
    yaml, params = YAML(), Params.read(root)
    yaml.width = 110
    document = yaml.load(root / "params.yaml")
    stages = [stage for stage in read_stages(root, params).values() if stage.study == study]
    matrices = params.matrices_of(study)
    keys = {short_name(key, study): key for key in matrices}
    for name in form.experiments:
        if name not in keys:
            raise unknown("experiment", name, keys)
    chosen = [keys[name] for name in form.experiments or keys]
    trained = [
        stage for stage in stages if stage.block not in ("studies", "features") and stage.key in chosen
    ]

    if form.experiments:
        needed = _with_inputs(trained, stages)
        for stage in stages:
            optional = stage.block == "features" or (stage.block != "studies" and stage.key in matrices)
            if optional and (stage.block, stage.key) not in needed:
                document[stage.block].pop(stage.key, None)
    if form.strategies:
        from skewlab.strategies import make_recipe

        for name in form.strategies:
            if not params.study(study).ranks:  # a ranking's own stage checks its two
                make_recipe(name, {})
        for stage in trained:
            document[stage.block][stage.key]["strategies"] = list(form.strategies)
    if form.seed is not None:
        document["studies"][study]["seed"] = form.seed

    Params.parse(document, "The form")
    yaml.dump(document, text := io.StringIO())
    return text.getvalue()


def _with_inputs(chosen: Iterable[Stage], stages: list[Stage]) -> set[tuple[str, str]]:
    """The entries of the chosen stages, and of the features and experiments that those read."""
    before, names = upstream(stages), {stage.name for stage in chosen}
    while more := {name for each in names for name in before[each]} - names:
        names |= more
    return {(stage.block, stage.key) for stage in stages if stage.name in names}
