"""Ranking books for readers. A new model is a subclass of `Recommender` and a line in `RECOMMENDERS`."""

from collections.abc import Mapping
from typing import Any

from skewlab.base.registry import look_up
from skewlab.recommending.base import Recommender

RECOMMENDERS = {
    "popularity": "base:Popularity",
    "explicit_als": "factors:ExplicitAls",
    "implicit_als": "factors:ImplicitAls",
    "ease": "ease:Ease",
    "ease_content": "ease:EaseContent",
}


def make_recommender(name: str, options: Mapping[str, Any]) -> Recommender:
    made: Recommender = look_up("recommender", name, RECOMMENDERS, __name__).parse(
        options, "the model's options"
    )
    return made
