"""The JSON API."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request, url_for

from skewlab.web.catalogue import catalogue
from skewlab.web.passages import attribute
from skewlab.web.questions import Mood, Question
from skewlab.web.uploads import advise, long_text

routes = Blueprint("api", __name__, url_prefix="/api/studies")


@routes.get("")
def studies() -> dict[str, Any]:
    return {"studies": [*map(_listed, catalogue().names())]}


@routes.get("/<name>")
def study(name: str) -> dict[str, Any]:
    if catalogue().listing(name).ranks:
        return _listed(name) | {"attributes": list(catalogue().adviser(name).content.attributes.columns)}
    answerer = catalogue().answerer(name)
    tracks = {
        track: {
            "text": "text" in columns,
            "image": "image" in columns,
            "columns": {
                each.source: each.kind.name for each in columns.values() if each.source in answerer.table
            },
        }
        for track, columns in answerer.tracks.items()
    }
    return _listed(name) | {"tracks": tracks}


@routes.post("/<name>/predict")
def predict(name: str) -> dict[str, Any]:
    return asdict(catalogue().answerer(name).answer(Question.read(request)))


@routes.route("/<name>/mood", methods=["GET", "POST"])
def mood(name: str) -> dict[str, Any]:
    return asdict(catalogue().groups(name).rank(Mood.read(request), lambda: catalogue().answerer(name)))


@routes.post("/<name>/passages")
def passages(name: str) -> dict[str, Any]:
    return asdict(attribute(catalogue().answerer(name).model, long_text(request)))


@routes.post("/<name>/recommend")
def recommend(name: str) -> dict[str, Any]:
    return asdict(advise(request, catalogue().adviser(name)))


def _listed(name: str) -> dict[str, Any]:
    listing = catalogue().listing(name)
    documents = {
        title: url_for("pages.report", name=name, path=path) for path, title in listing.documents.items()
    }
    return asdict(listing) | {"documents": documents}
