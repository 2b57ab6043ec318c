"""The pages. They are rendered here and work without scripts."""

from collections.abc import Callable

from flask import Blueprint, Response, redirect, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from skewlab.base.errors import SkewlabError
from skewlab.web.catalogue import catalogue
from skewlab.web.passages import attribute
from skewlab.web.questions import COLUMN, LIMITS, MAX_IMAGE, MAX_TEXT, Mood, Question
from skewlab.web.uploads import advise, long_text

routes = Blueprint("pages", __name__)
# A report quotes the data. Should any of it ever slip through as markup, it still cannot run.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@routes.context_processor
def limits() -> dict[str, object]:
    return {"max_text": MAX_TEXT, "max_image": MAX_IMAGE, "limits": LIMITS, "column_prefix": COLUMN}


@routes.get("/")
def index() -> str:
    return render_template("index.html", studies=[*map(catalogue().listing, catalogue().names())])


@routes.route("/studies/<name>", methods=["GET", "POST"])
def study(name: str) -> ResponseReturnValue:
    if catalogue().listing(name).ranks:
        return redirect(url_for("pages.recommend", name=name))
    answerer = catalogue().answerer(name)

    def answer() -> object:
        return answerer.answer(Question.read(request).model_copy(update={"explain": True}))

    return _answered(
        name, "study.html", "answer", answer if request.method == "POST" else lambda: None, model=answerer
    )


@routes.route("/studies/<name>/mood", methods=["GET", "POST"])
def mood(name: str) -> ResponseReturnValue:
    groups = catalogue().groups(name)

    def ranking() -> object:
        return groups.rank(Mood.read(request), lambda: catalogue().answerer(name))

    return _answered(name, "mood.html", "ranking", ranking, groups=groups)


@routes.route("/studies/<name>/passages", methods=["GET", "POST"])
def passages(name: str) -> ResponseReturnValue:
    model = catalogue().answerer(name).model
    return _answered(name, "passages.html", "found", lambda: attribute(model, long_text(request)))


@routes.route("/studies/<name>/recommend", methods=["GET", "POST"])
def recommend(name: str) -> ResponseReturnValue:
    adviser = catalogue().adviser(name)
    choices = {"attributes": list(adviser.content.attributes.columns), "boost": adviser.boost}
    return _answered(name, "recommend.html", "advice", lambda: advise(request, adviser), **choices)


def _answered(
    name: str, page: str, key: str, answer: Callable[[], object], **values: object
) -> ResponseReturnValue:
    """The page, with the answer to its form under `key`, or with the error."""
    try:
        values[key] = answer() if request.method == "POST" or request.args else None
    except SkewlabError as problem:
        values["error"] = str(problem)
    return render_template(page, study=catalogue().listing(name), **values), 400 if "error" in values else 200


@routes.get("/reports/<name>/<path:path>")
def report(name: str, path: str) -> Response:
    """Only the pages: the files of predictions beside them hold every row's label."""
    folder = catalogue().folder("reports", name)
    if not path.endswith(".html"):
        raise NotFound("Only the pages of a report are served. Its other files are in the workspace.")
    response = send_from_directory(folder, path)
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
