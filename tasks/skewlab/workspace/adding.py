"""Adding a study to a workspace. Everything is checked before anything is written."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from skewlab.base.errors import SkewlabError, unknown
from skewlab.base.files import replacing, write_json
from skewlab.base.params import BLOCKS, Params, Study, Unlabelled, check_name
from skewlab.base.settings import dump_yaml
from skewlab.data.read import column_name
from skewlab.data.rows import Column, Profile, class_codes
from skewlab.data.values import Kind
from skewlab.evaluation.metrics import Goal
from skewlab.features import make_extractor
from skewlab.recommending.genres import make_genres
from skewlab.recommending.matrix import Rankers
from skewlab.studies import BUILT_IN, load_library, load_rows, make_loader
from skewlab.studies.file import class_folders, read_user_data
from skewlab.training.matrix import Components
from skewlab.validation.ratings import ratings_suite
from skewlab.validation.suites import starter_suite
from skewlab.workspace import CODE, Workspace
from skewlab.workspace.gathering import gathered, stored_path
from skewlab.workspace.pipeline import track, untrack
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
    data = (study := Study.parse(blocks["studies"][name], name)).data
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
    suite, lines = _tried(workspace, name, workspace.root / data.path, study)
    _save(workspace, name, document, suite)
    return lines


def _tried(workspace: Workspace, name: str, path: Path, study: Study) -> tuple[dict[str, Any], list[str]]:
    """Read a study's source. Returns a starter suite, and what was read."""
    if study.ranks:
        library = load_library(path, study.data, workspace.cache)
        return ratings_suite(name, len(library.table)), library.describe()
    rows, profile = load_rows(path, study.data, workspace.cache)
    return starter_suite(name, rows, profile, make_loader(study.data).expectations), profile.describe(
        len(rows)
    )


def add_like(
    workspace: Workspace,
    name: str,
    template: str,
    source: Path,
    study: dict[str, Any],
    *wishes: Sequence[str],
) -> list[str]:
    """A built-in study on the user's own source. What `study` and `wishes` give replaces its own."""
    check_name(name)
    _refuse_twice(workspace, name)
    text = re.sub(rf"\b{template}(?=[-:,]|$)", name, BUILT_IN[template].read_text("utf-8"), flags=re.M)
    blocks = _yaml().load(text)
    own = blocks["studies"][name]
    for part in ("data", "split", "objective"):
        own[part].update(study[part])
    own["data"]["path"] = stored_path(name, source, False)
    checked = Study.parse(own, "")
    if any(wishes) and checked.ranks:
        raise SkewlabError("Choose a ranking study's models in params.yaml, after adding it.")
    if any(wishes):
        profile = Profile([], {"text": Column("text", Kind("text"))})
        blocks.update(_yaml().load(dump_yaml(propose(name, pd.DataFrame(), profile, *wishes))))
    document = _merged(workspace, blocks)
    with gathered(workspace.root, source, checked.data) as path:
        suite, lines = _tried(workspace, name, path, checked)
    track(workspace, checked.data.path)
    _save(workspace, name, document, suite)
    return lines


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
    track(workspace, checked.data.path)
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
        profile = Profile([], {"text": Column("text", Kind("text"))})
        blocks = weak_blocks(name, study, read_seeds(seeds), texts)
        blocks |= propose(name, texts.to_frame("text"), profile, *wishes)
        document = _merged(workspace, _yaml().load(dump_yaml(blocks)))
    track(workspace, data.path)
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
    data = (entry := getattr(Params.parse(document, ""), block)[name]).data
    with gathered(workspace.root, source, data) as checked:
        if block == "labels":
            lines = [f"{len(read_user_data(checked, list(data.roles.values()), None)):,} texts."]
        else:
            lines = _tried(workspace, name, checked, entry)[1]
    track(workspace, path)
    _write_params(workspace, document)
    if path != old.path:
        untrack(workspace, old.path)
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
    for study in blocks["studies"]:
        check_components(params, study)
    return document


def check_components(params: Params, study: str) -> None:
    """Raises `SkewlabError` for a name or an option that does not exist."""
    ranks = params.study(study).ranks
    for features in (each for each in params.features.values() if each.study == study):
        if ranks:
            make_genres(features)
        else:
            make_extractor(features.extractor, features.options)
    for matrix in params.matrices_of(study).values():
        (Rankers if ranks else Components)(matrix)


def _write_params(workspace: Workspace, document: Any) -> None:
    with replacing(workspace.root / "params.yaml") as temporary:
        _yaml().dump(document, temporary)


def _save(workspace: Workspace, name: str, document: Any, suite: dict[str, Any]) -> None:
    path = workspace.root / "expectations" / f"{name}.json"
    if not path.exists():  # a suite that the user has edited outlives its study
        write_json(path, suite)
    _write_params(workspace, document)
