"""A long text, passage by passage: who each points to."""

from dataclasses import dataclass

import numpy as np

from skewlab.base.errors import SkewlabError
from skewlab.evaluation.passages import vote
from skewlab.predicting import StudyModel
from skewlab.web.answering import ONE_AT_A_TIME

ROWS = 20  # to a passage, where the text has enough
FEWEST_PASSAGES = 6
QUOTED = 600  # characters


@dataclass
class Passage:
    text: str
    prediction: str
    probability: float


@dataclass
class Attribution:
    prediction: str
    probabilities: dict[str, float]  # of the whole text, the likeliest first
    rows: int
    votes: dict[str, int]  # passages per class, the most first
    passages: list[Passage]


def attribute(model: StudyModel, text: str) -> Attribution:
    if model.cutting is None:
        raise SkewlabError("This study's rows were not cut from long texts, so it has no passages.")
    with ONE_AT_A_TIME:
        rows, said = model.cut_and_score(text)
    size, passages = int(np.clip(len(rows) // FEWEST_PASSAGES, 1, ROWS)), []
    for run in np.array_split(np.arange(len(rows)), len(rows) // size):
        voted, quote = vote(said[run]), " ".join(rows[each] for each in run)
        quote = quote[:QUOTED] + "…" * (len(quote) > QUOTED)
        passages.append(Passage(quote, model.classes[voted.argmax()], round(float(voted.max()), 4)))
    whole = vote(said)
    probabilities = {
        model.classes[each]: round(float(whole[each]), 6) for each in np.argsort(-whole, kind="stable")
    }
    votes = {name: sum(each.prediction == name for each in passages) for name in probabilities}
    votes = {name: count for name, count in sorted(votes.items(), key=lambda pair: -pair[1]) if count}
    return Attribution(next(iter(probabilities)), probabilities, len(rows), votes, passages)
