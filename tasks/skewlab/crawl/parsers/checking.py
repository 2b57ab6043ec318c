"""The types of a record's fields. A site that changes one gives a parse failure, and not a damaged snapshot."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, StringConstraints, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from skewlab.crawl.problems import ParseFailure
from skewlab.crawl.snapshot import Record

# With a constraint, pydantic also refuses half of a surrogate pair, which UTF-8 cannot store.
Text = Annotated[str, StringConstraints(min_length=0)]
Id = Annotated[str, StringConstraints(min_length=1)]
Address = Annotated[Text, AfterValidator(urlsplit)]


@with_config(ConfigDict(strict=True, allow_inf_nan=False))
class Fields(TypedDict, total=False):
    """Those that a page's own data can give in another type. The parsers make the rest from text."""

    id: Id
    work_id: Text
    movie_id: Id
    authors: list[dict[str, Text]]
    isbn: Text | None
    isbn13: Text | None
    language: Text | None
    average_rating: float | None
    ratings_count: int | None
    rating: float | None
    cover_url: Address | None


_PAGE = TypeAdapter(tuple[list[Fields], dict[str, Address]])


def check(records: list[Record], links: dict[str, str]) -> None:
    try:
        _PAGE.validate_python((records, links), strict=True)
    except ValidationError as error:
        field = next(step for step in error.errors()[0]["loc"] if isinstance(step, str))
        raise ParseFailure(f"the layout has changed (an unusable {field})") from None
