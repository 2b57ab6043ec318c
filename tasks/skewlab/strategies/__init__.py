"""Ways to handle imbalance. A new one is a subclass of `Strategy` or `Decision` and a line in `STRATEGIES`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from skewlab.base.errors import SkewlabError
from skewlab.base.registry import look_up
from skewlab.strategies.base import Decision, Fit, Log, Predictor, Strategy, TrainingSet

STRATEGIES = {
    "class_weight": "weighting:ClassWeight",
    "class_balanced": "weighting:ClassBalanced",
    "focal": "weighting:Focal",
    "soft_labels": "weighting:SoftLabels",
    "undersample": "sampling:Undersample",
    "oversample": "sampling:Oversample",
    "smote": "sampling:Smote",
    "smote_nc": "sampling:SmoteNC",
    "borderline_smote": "sampling:BorderlineSmote",
    "adasyn": "sampling:Adasyn",
    "tomek": "sampling:Tomek",
    "enn": "sampling:EditedNeighbours",
    "balanced_bagging": "ensembles:BalancedBagging",
    "two_stage": "ensembles:TwoStage",
    "threshold": "decisions:Threshold",
    "logit_adjust": "decisions:LogitAdjust",
}
COMPOUNDS = {"none": (), "smote_tomek": ("smote", "tomek"), "smote_enn": ("smote", "enn")}


@dataclass(frozen=True)
class Recipe:
    """A strategy name such as `smote+focal+threshold`, taken apart."""

    key: tuple[str, ...]  # the steps' names: recipes with one key share their fits
    steps: tuple[Strategy, ...]
    decision: Decision | None

    def fit(self, data: TrainingSet, model: Fit, log: Log) -> Predictor:
        for step in reversed(self.steps):
            model = partial(step.fit, rest=model, log=log)
        return model(data)


def make_recipe(name: str, options: Mapping[str, Mapping[str, Any]]) -> Recipe:
    """Steps run from left to right. `options` holds each step's settings under its name."""
    names = [step for part in name.split("+") for step in COMPOUNDS.get(part.strip(), (part.strip(),))]
    parts = {step: make_step(step, options.get(step, {})) for step in names}
    steps = {step: part for step, part in parts.items() if isinstance(part, Strategy)}
    decisions = [part for part in parts.values() if isinstance(part, Decision)]
    if len(decisions) > 1 or len(parts) < len(names):
        raise SkewlabError(f"Strategy {name!r} repeats a step or moves the decision twice. Remove one.")
    return Recipe(tuple(steps), tuple(steps.values()), decisions[0] if decisions else None)


def make_step(name: str, options: Mapping[str, Any]) -> Strategy | Decision:
    if "." in name:
        from skewlab.strategies.sampling import Imported

        return Imported.checked(name, options)
    known = dict.fromkeys(COMPOUNDS, "") | STRATEGIES
    step: Strategy | Decision = look_up("strategy", name, known, __name__).parse(
        options, f"options of {name}"
    )
    return step
