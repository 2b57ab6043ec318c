"""The pages. They are rendered here and work without scripts."""

from flask import Blueprint, Response, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from skewlab.base.errors import SkewlabError
from skewlab.web.catalogue import catalogue
from skewlab.web.questions import COLUMN, LIMITS, MAX_IMAGE, MAX_TEXT, Mood, Question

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
    answerer, answer, error = catalogue().answerer(name), None, None
    if request.method == "POST":
        try:
            answer = answerer.answer(Question.read(request).model_copy(update={"explain": True}))
        except SkewlabError as problem:
            error = str(problem)
    page = render_template(
        "study.html", study=catalogue().listing(name), model=answerer, answer=answer, error=error
    )
    return page, 400 if error else 200


@routes.route("/studies/<name>/mood", methods=["GET", "POST"])
def mood(name: str) -> ResponseReturnValue:
    groups, ranking, error = catalogue().groups(name), None, None
    if request.method == "POST" or request.args:
        try:
            ranking = groups.rank(Mood.read(request), lambda: catalogue().answerer(name))
        except SkewlabError as problem:
            error = str(problem)
    page = render_template(
        "mood.html", study=catalogue().listing(name), groups=groups, ranking=ranking, error=error
    )
    return page, 400 if error else 200


@routes.get("/reports/<name>/<path:path>")
def report(name: str, path: str) -> Response:
    """Only the pages: the files of predictions beside them hold every row's label."""
    folder = catalogue().folder("reports", name)
    if not path.endswith(".html"):
        raise NotFound("Only the pages of a report are served. Its other files are in the workspace.")
    response = send_from_directory(folder, path)
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
