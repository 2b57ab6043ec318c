"""The Flask app: who may ask, how much, and what a failure looks like."""

import ipaddress
from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_bootstrap import Bootstrap5
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge

from skewlab.base.errors import SkewlabError
from skewlab.data.read import MAX_COLUMNS
from skewlab.web import api, pages
from skewlab.web.catalogue import Catalogue
from skewlab.web.questions import LIMITS, MAX_BODY

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(root: Path, host_names: Collection[str] = ("localhost",)) -> Flask:
    app = Flask(__name__)
    app.config.update(
        BOOTSTRAP_SERVE_LOCAL=True,
        MAX_CONTENT_LENGTH=MAX_BODY,
        MAX_FORM_MEMORY_SIZE=MAX_BODY,
        MAX_FORM_PARTS=MAX_COLUMNS + 10,
    )
    app.json.ensure_ascii = app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"count": "{:,}".format, "percent": _percent}
    app.extensions["catalogue"] = Catalogue(root)
    Bootstrap5(app)
    app.register_blueprint(pages.routes)
    app.register_blueprint(api.routes)
    app.register_error_handler(HTTPException, _failure)
    app.register_error_handler(SkewlabError, lambda error: _failure(BadRequest(str(error))))
    names = {name.lower() for name in host_names}

    @app.before_request
    def check_host() -> None:
        # Another site can point its own name at this machine, and its pages could then read the answers.
        if not _is_ours(request.host, names):
            raise BadRequest("This server does not go by that host name. Use localhost, or its IP address.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return app


def _is_ours(host: str, names: set[str]) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or ipaddress.ip_address(name) is not None
    except ValueError:
        return False


def _failure(error: HTTPException) -> ResponseReturnValue:
    message, status = error.description, error.code or 500
    if isinstance(error, RequestEntityTooLarge):
        message = f"That is too much to send. {LIMITS}"
    elif status == 500:
        message = "The server failed. Its log has the cause."
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if request.path.startswith("/api/"):
        return jsonify(error=message), status, headers
    return render_template("error.html", title=error.name, error=message), status, headers


def _percent(share: float) -> str:
    """Rounding must not turn a high probability into a certainty."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"
