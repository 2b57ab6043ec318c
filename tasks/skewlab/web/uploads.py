"""The questions that come with a whole file: a book to attribute, or a library to recommend for."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from flask import Request

from skewlab.base.errors import SkewlabError
from skewlab.data.read import read_text
from skewlab.recommending.advice import Advice, Adviser
from skewlab.recommending.exports import read_export

Read = TypeVar("Read")
PICKS = 12


def uploaded(request: Request, read: Callable[[Path], Read], name: str) -> Read | None:
    """The form's `file`, read from a private folder that is gone before the answer is made."""
    if not (file := request.files.get("file")) or not file.filename:
        return None
    with tempfile.TemporaryDirectory(prefix="skewlab-") as folder:
        # Only an ending that names a plain format is taken over, so nothing is unpacked here.
        ending = ".xlsx" if name.endswith(".csv") and file.filename.lower().endswith(".xlsx") else ""
        file.save(path := Path(folder, name + ending))
        return read(path)


def long_text(request: Request) -> str:
    body = request.get_json(silent=True) if request.is_json else request.form
    typed = body.get("text", "") if isinstance(body, dict) else ""
    if not isinstance(text := uploaded(request, read_text, "The file") or typed, str) or not text.strip():
        raise SkewlabError("Give some `text`, or a .txt `file`.")
    return text.replace("\r\n", "\n")


def advise(request: Request, adviser: Adviser) -> Advice:
    if (entries := uploaded(request, read_export, "export.csv")) is None:
        raise SkewlabError("Choose your Goodreads export as the form's `file`.")
    wishes: dict[str, object] = {"strength": request.form.get("strength") or adviser.boost.strength}
    if attributes := request.form.getlist("attributes"):
        wishes["attributes"] = attributes
    elif "choosing" in request.form:  # the page, with every box unticked
        wishes["strength"] = 0
    return adviser.advise(entries, adviser.boost.changed(wishes), PICKS)
