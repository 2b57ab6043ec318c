"""What a visitor asks, from JSON or from a form, within the size limits."""

import base64
import io
from typing import Any, Self

from flask import Request
from PIL import Image
from pydantic import ConfigDict, Field, field_validator
from pydantic_core import from_json
from werkzeug.exceptions import RequestEntityTooLarge, UnsupportedMediaType

from skewlab.base.errors import SkewlabError
from skewlab.base.settings import Settings
from skewlab.data.images import FORMATS, MAX_PIXELS, BrokenImage, open_image
from skewlab.data.read import MAX_COLUMNS

MAX_TEXT = 20_000
MAX_VALUE = 200
MAX_IMAGE = 12_000_000
MAX_BODY = MAX_IMAGE * 4 // 3 + 1_000_000  # an image in base64, and the rest
LIMITS = (
    f"The limits are {MAX_TEXT:,} characters of text, {MAX_VALUE} for a column, "
    f"and {MAX_IMAGE // 10**6} MB for an image."
)
COLUMN = "column:"  # before a column's name in a form, where it could clash with `text` or `track`


class Asked(Settings):
    text: str = ""

    @field_validator("text")
    @classmethod
    def _short_text(cls, text: str) -> str:
        # A form sends each line break as two characters, though the browser counted one.
        text = text.replace("\r\n", "\n")
        _at_most(len(text), MAX_TEXT)
        return text

    @classmethod
    def read(cls, request: Request) -> Self:
        return cls.parse(_json(request) if request.is_json else _form(request), "")


class Question(Asked):
    """One row to predict. An image arrives as its bytes, never as a path or an address."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    image: Image.Image | None = None
    columns: dict[str, str] = Field(default_factory=dict, max_length=MAX_COLUMNS)
    track: str | None = Field(default=None, max_length=MAX_VALUE)
    explain: bool = False

    @field_validator("columns", mode="before")
    @classmethod
    def _as_written(cls, columns: Any) -> Any:
        if not isinstance(columns, dict):
            return columns
        for name, value in columns.items():
            _at_most(max(len(name), len(str(value))), MAX_VALUE)
        return {
            name: str(value) if isinstance(value, bool) else value
            for name, value in columns.items()
            if value is not None
        }

    @field_validator("image", mode="before")
    @classmethod
    def _decoded(cls, image: Any) -> Image.Image | None:
        if image is None or image == "":
            return None
        try:
            raw = image if isinstance(image, bytes) else base64.b64decode(image)
        except (ValueError, TypeError):
            raise ValueError("Send the file's bytes: in base64, or as a file in a form.") from None
        _at_most(len(raw), MAX_IMAGE)
        try:
            return open_image(io.BytesIO(raw))  # type: ignore[arg-type]
        except BrokenImage:
            raise ValueError(
                f"That is not a whole image. Send the bytes of one of: {', '.join(FORMATS)}."
            ) from None
        except SkewlabError:
            raise ValueError(f"It has over {MAX_PIXELS // 10**6} million pixels. Shrink it.") from None


class Mood(Asked):
    """An emotion by name, or `text` for the model to read."""

    emotion: str = Field("", max_length=MAX_VALUE)
    limit: int = Field(12, ge=1, le=100)


def _at_most(size: int, limit: int) -> None:
    if size > limit:
        raise RequestEntityTooLarge


def _json(request: Request) -> dict[str, Any]:
    try:
        body = from_json(request.get_data(), allow_inf_nan=False)
    except ValueError as error:
        raise SkewlabError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise SkewlabError('The body must be a JSON object, such as {"text": "..."}.')
    for key in body:
        _at_most(len(key), MAX_VALUE)
    return body


def _form(request: Request) -> dict[str, Any]:
    if request.content_length and not (request.form or request.files):
        raise UnsupportedMediaType("Send JSON with `Content-Type: application/json`, or a form.")
    fields: dict[str, Any] = {}
    for name, value in (request.form if request.method == "POST" else request.args).items():
        if name.startswith("{"):  # as from `curl -d`, which calls any body a form
            raise UnsupportedMediaType("That looks like JSON. Send it with `Content-Type: application/json`.")
        _at_most(len(name), MAX_VALUE)
        if name.startswith(COLUMN):
            fields.setdefault(COLUMN, {})[name.removeprefix(COLUMN)] = value
        else:
            fields[name] = value
    if COLUMN in fields:
        fields["columns"] = fields.pop(COLUMN)
    # A file field in which nothing was chosen is sent too, without a name.
    return fields | {name[:MAX_VALUE]: file.read() for name, file in request.files.items() if file.filename}
