"""Adding a study to a workspace. Everything is checked before anything is written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.files import remove, replacing, write_json
from skewlab.base.params import BLOCKS, Params, Study, Unlabelled, check_name
from skewlab.base.settings import dump_yaml
from skewlab.data.read import column_name
from skewlab.data.rows import Column, Profile, class_codes
from skewlab.data.values import Kind
from skewlab.evaluation.metrics import Goal
from skewlab.features import make_extractor
from skewlab.studies import BUILT_IN, load_rows
from skewlab.studies.file import class_folders, read_user_data
from skewlab.training.matrix import Components
from skewlab.validation.suites import starter_suite
from skewlab.workspace import CODE, Workspace
from skewlab.workspace.gathering import gathered, stored_path
from skewlab.workspace.proposal import Blocks, propose, propose_split
from skewlab.workspace.weak_study import read_seeds, weak_blocks


def add_built_in(workspace: Workspace, name: str) -> list[str]:
    """Returns lines to show, as the others here do."""
    if name not in BUILT_IN:
        raise SkewlabError(
            f"{unknown('built-in study', name, BUILT_IN)} For your own, give --data and --label."
        )
    _refuse_twice(workspace, name)
    blocks = _yaml().load(BUILT_IN[name])
    data = Study.parse(blocks["studies"][name], name).data
    document = _merged(workspace, blocks)
    sources = [
        entry["data"]["path"] for block in ("labels", "studies") for entry in blocks.get(block, {}).values()
    ]
    if not data.path.startswith(CODE):
        # The rows come from a crawl or a stage that is still to run.
        _save(workspace, name, document, starter_suite(name))
        if "snapshots" in sources:  # DVC needs the folder to exist, and git keeps none that is empty
            (workspace.root / "snapshots").mkdir(exist_ok=True)
            (workspace.root / "snapshots" / ".gitkeep").touch()
        crawls = [
            Path(path).name.replace("-practice", " --practice")
            for path in sources
            if path.startswith("snapshots/")
        ]
        return [f"It reads the snapshot that `skewlab crawl {site}` makes." for site in crawls]
    rows, profile = load_rows(workspace.root / data.path, data, workspace.cache)
    _save(workspace, name, document, starter_suite(name, rows, profile))
    return profile.describe(len(rows))


def add_data(
    workspace: Workspace,
    name: str,
    source: Path,
    study: dict[str, Any],
    features: Sequence[str],
    models: Sequence[str],
    strategies: Sequence[str],
) -> list[str]:
    """`study` is the study's block of parameters, less `data.path`."""
    check_name(name)
    _refuse_twice(workspace, name)
    if source.is_dir():
        study["data"] |= {column: column for column in class_folders(source)}
    study["data"] = {"path": stored_path(name, source, "image" in study["data"])} | study["data"]
    checked = Study.parse(study, "")
    with gathered(workspace.root, source, checked.data) as path:
        rows, profile = load_rows(path, checked.data, workspace.cache)
        if len(profile.classes) > 1:
            Goal.of(checked.objective, profile.classes, np.bincount(class_codes(rows, profile)))
        study["split"] = propose_split(rows, study["split"].get("folds"))
        blocks = {"studies": {name: study}} | propose(name, rows, profile, features, models, strategies)
        document = _merged(workspace, _yaml().load(dump_yaml(blocks)))
    workspace.track(checked.data.path)
    _save(workspace, name, document, starter_suite(name, rows, profile))
    return profile.describe(len(rows)) + _unread(profile, blocks)


def add_unlabelled(
    workspace: Workspace, name: str, source: Path, study: dict[str, Any], seeds: Path, *wishes: Sequence[str]
) -> list[str]:
    """Text for a word list to label. Rows that have a label validate and test."""
    check_name(name)
    _refuse_twice(workspace, name)
    study["data"] = {"path": stored_path(name, source, False)} | study["data"]
    data = Unlabelled.parse(study["data"], "")
    with gathered(workspace.root, source, data) as path:
        texts = read_user_data(path, list(data.roles.values()), None)[column_name(data.text)]
        profile = Profile([], {"text": Column("text", Kind("text"))}, len(texts))
        blocks = weak_blocks(name, study, read_seeds(seeds), texts)
        blocks |= propose(name, texts.to_frame("text"), profile, *wishes)
        document = _merged(workspace, _yaml().load(dump_yaml(blocks)))
    workspace.track(data.path)
    _save(workspace, name, document, starter_suite(name))
    return [f"{len(texts):,} texts. A run writes the word list to reports/{name}/lexicon.csv."]


def update_data(workspace: Workspace, name: str, source: Path, changes: dict[str, Any]) -> list[str]:
    """Replace a study's data. Its suite stays, and so does the old data, in DVC's cache."""
    params = Params.read(workspace.root)
    block = "labels" if name in params.labels else "studies"
    old = (params.labels.get(name) or params.study(name)).data
    if not old.path.startswith(f"data/{name}/"):
        raise SkewlabError(f"{name} was not added with --data, so there is no file to update.")
    document = _yaml().load(workspace.root / "params.yaml")
    path = stored_path(name, source, bool(old.image or "image" in changes))
    document[block][name]["data"].update(changes | {"path": path})
    data = getattr(Params.parse(document, ""), block)[name].data
    with gathered(workspace.root, source, data) as checked:
        if block == "labels":
            lines = [f"{len(read_user_data(checked, list(data.roles.values()), None)):,} texts."]
        else:
            rows, profile = load_rows(checked, data, workspace.cache)
            lines = profile.describe(len(rows))
    workspace.track(path)
    _write_params(workspace, document)
    if path != old.path:
        workspace.dvc("remove", f"{old.path}.dvc")
        remove(workspace.root / old.path)
    return lines


def _refuse_twice(workspace: Workspace, name: str) -> None:
    if name in Params.read(workspace.root).studies:
        raise SkewlabError(
            f"Study {name!r} exists. Edit it in params.yaml, or give new data with --data and --update."
        )


def _unread(profile: Profile, blocks: Blocks) -> list[str]:
    if not profile.table_columns or any(each["extractor"] == "table" for each in blocks["features"].values()):
        return []
    return [
        f"Not read by these experiments: {', '.join(profile.table_columns[:10])}. The `table` features read them."
    ]


def _yaml() -> YAML:
    yaml = YAML()  # the round-trip kind, which keeps the user's comments
    yaml.width = 110
    return yaml


def _merged(workspace: Workspace, blocks: Blocks) -> Any:
    document = _yaml().load(workspace.root / "params.yaml")
    for block in BLOCKS:
        for key, entry in blocks.get(block, {}).items():
            if key in document[block]:
                raise SkewlabError(f"params.yaml already has {key!r} under {block}. Choose another name.")
            document[block].fa.set_block_style()
            document[block][key] = entry
    params = Params.parse(document, "")
    for key in blocks["features"]:
        make_extractor(params.features[key].extractor, params.features[key].options)
    for key in [*blocks["experiments"], *blocks.get("stacks", {})]:
        Components(params.matrices[key])
    return document


def _write_params(workspace: Workspace, document: Any) -> None:
    with replacing(workspace.root / "params.yaml") as temporary:
        _yaml().dump(document, temporary)


def _save(workspace: Workspace, name: str, document: Any, suite: dict[str, Any]) -> None:
    path = workspace.root / "expectations" / f"{name}.json"
    if not path.exists():  # a suite that the user has edited outlives its study
        write_json(path, suite)
    _write_params(workspace, document)
