"""`skewlab init` and `skewlab add`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from skewlab.base.errors import SkewlabError


def option(help_: str, metavar: str = "COL") -> Any:
    return typer.Option(help=help_, metavar=metavar, show_default=False)


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace, which is a git and DVC repository, or set up a clone of one."""
    from skewlab.workspace.creating import create

    root = create(folder).root
    if (root / "dvc.lock").exists():
        print(f"The workspace {root} is ready. In a clone, `dvc pull` fetches its data and results.")
    else:
        print(f"The workspace {root} is ready. In it, try `skewlab add digits` and `skewlab run`.")


def add(
    name: Annotated[str, typer.Argument(help="A built-in study, or a name for your own.")],
    data: Annotated[
        Path | None,
        option(
            "CSV, TSV, xlsx, JSON Lines or Parquet, compressed or not; or class folders of images or books.",
            "PATH",
        ),
    ] = None,
    label: Annotated[str | None, option("The column to predict.")] = None,
    text: Annotated[str | None, option("A column of free text.")] = None,
    image: Annotated[str | None, option("A column of image paths, relative to the table.")] = None,
    seeds: Annotated[
        Path | None, option("Label the text by a word list: a table of label and word.", "PATH")
    ] = None,
    group: Annotated[str | None, option("Rows with one value here stay on one side of the split.")] = None,
    split: Annotated[
        str | None, option("Your own split: train, validation and test, or fold numbers.")
    ] = None,
    time: Annotated[str | None, option("Test on the latest rows by this column.")] = None,
    drop: Annotated[list[str] | None, option("A column not to train on. May be repeated.")] = None,
    keep: Annotated[
        list[str] | None, option("Train on this, though it looks like an id or the label.")
    ] = None,
    categorical: Annotated[list[str] | None, option("A column whose numbers are codes.")] = None,
    set_aside: Annotated[list[str] | None, option("A class to leave out.", "CLASS")] = None,
    folds: Annotated[int | None, option("Folds of cross-validation, 5 by default.", "K")] = None,
    metric: Annotated[str | None, option("What to choose by, macro_f1 by default.", "NAME")] = None,
    positive: Annotated[
        str | None, option("The class that matters; of two, the rarer by default.", "CLASS")
    ] = None,
    min_precision: Annotated[
        float | None, option("Seek the most recall at this precision or more.", "P")
    ] = None,
    cost: Annotated[
        list[str] | None, option("What a mistake costs; others cost 1.", "TRUE:PREDICTED=N")
    ] = None,
    features: Annotated[
        str, option("Extractors, such as table, word_tfidf, char_tfidf, sentence.", "A,B")
    ] = "",
    models: Annotated[str, option("Models, such as logistic, gradient_boosting, mlp.", "A,B")] = "",
    strategies: Annotated[str, option("Strategies, such as class_weight, smote+focal.", "A,B")] = "",
    decimal: Annotated[str | None, option("The decimal mark, where the file leaves it open.", "MARK")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="Likewise for dates such as 01/02/2024.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Replace the study's data, and keep the rest.")
    ] = False,
) -> None:
    """Add a built-in study, or your own data with a starter suite and a matrix of experiments."""
    from skewlab.studies import template_for
    from skewlab.workspace import Workspace, adding

    workspace = Workspace.find()
    workspace.link_code()
    roles = given(label=label, text=text, image=image, group=group, split=split, time=time)
    reading = given(
        drop=drop,
        keep=keep,
        categorical=categorical,
        set_aside=set_aside,
        decimal=decimal,
        day_first=day_first,
    )
    objective = given(
        metric=metric, positive=positive, min_precision=min_precision, costs=cost and _costs(cost)
    )
    wishes = [
        [part.strip() for part in listed.split(",") if part.strip()]
        for listed in (features, models, strategies)
    ]
    if data is None:
        if roles or reading or objective or any(wishes) or folds or seeds or update:
            raise SkewlabError("Those options describe your own data. Give it with --data PATH.")
        lines = adding.add_built_in(workspace, name)
    elif update:
        if objective or any(wishes) or folds or seeds:
            raise SkewlabError("--update only replaces the data. Change the rest in params.yaml.")
        lines = adding.update_data(workspace, name, data, roles | reading)
    elif seeds and (not text or image or time):
        raise SkewlabError("--seeds labels text. Give --text COL, and no --image or --time.")
    elif split and time:
        raise SkewlabError("--split and --time are two ways to split. Give one.")
    else:
        template = None if label or seeds else template_for(name, data)
        if not (label or seeds or template or data.is_dir()):
            raise SkewlabError("Name the column to predict with --label COL.")
        implied = "cost" if cost else "recall" if min_precision else None if template else "macro_f1"
        splitting = given(folds=folds)
        study = {
            "seed": 0,
            "data": roles | reading,
            "split": splitting,
            "objective": given(metric=implied) | objective,
        }
        if template:
            lines = adding.add_like(workspace, name, template, data, study, *wishes)
        elif seeds:
            lines = adding.add_unlabelled(workspace, name, data, study, seeds, *wishes)
        else:
            lines = adding.add_data(workspace, name, data, study, *wishes)
    print(*lines, f"Review params.yaml and expectations/{name}.json, then `skewlab run {name}`.", sep="\n")


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _costs(written: list[str]) -> dict[str, dict[str, float]]:
    costs: dict[str, dict[str, float]] = {}
    for each in written:
        if not (found := re.fullmatch(r"(.+):(.+)=(\d+\.?\d*)", each)):
            raise SkewlabError(f"--cost {each!r} is not TRUE:PREDICTED=N, as in fraud:ok=20.")
        costs.setdefault(found[1], {})[found[2]] = float(found[3])
    return costs
