"""The `crawl:` block of `params.yaml`."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from skewlab.base.settings import Settings

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Host = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z0-9.-]+$")]
Address = Annotated[str, StringConstraints(pattern=r"^https?://[A-Za-z0-9.-]+(:\d{1,5})?(/[^\s?#]*)?$")]
Number = Annotated[str, StringConstraints(pattern=r"^[0-9]+$")]

EMOTION_SHELVES = {
    "happiness": ("funny", "happy", "feel-good", "heartwarming", "uplifting", "humor", "humour", "comedy"),
    "fear": ("scary", "creepy", "spooky", "disturbing", "horror"),
    "sadness": ("sad", "made-me-cry", "tear-jerker", "heartbreaking", "depressing", "tragedy", "grief"),
    "anger": ("made-me-angry", "infuriating"),
    "disgust": ("gross", "disgusting"),
    "surprise": ("plot-twist", "shocking"),
}


class GoodreadsSettings(Settings):
    url: Address = "https://www.goodreads.com"
    lists: tuple[Name, ...] = ("1.Best_Books_Ever",)
    shelves: tuple[Name, ...] = tuple(name for names in EMOTION_SHELVES.values() for name in names)
    genres: tuple[Name, ...] = ()
    authors: tuple[Name, ...] = ()
    books: tuple[Number, ...] = ()
    max_books: int = Field(default=1000, ge=1)
    max_pages: int = Field(default=10, ge=1)
    covers: bool = True
    author_pages: bool = False


class NaverSettings(Settings):
    url: Address = "https://search.naver.com"
    widget_url: Address = "https://ts-proxy.naver.com/dcontent/nqapirender.nhn"
    titles: tuple[Name, ...] = ()
    codes: tuple[Number, ...] = ()
    tabs: tuple[Literal["audience", "netizen"], ...] = Field(default=("audience", "netizen"), min_length=1)
    order: Literal["newest", "sympathyScore"] = "newest"
    spoilers: bool = True
    max_pages: int = Field(default=40, ge=1)
    browser: bool = False


class CrawlSettings(Settings):
    # It goes into a header, hence printable ASCII.
    contact: Annotated[str, StringConstraints(pattern=r"^[ -~]*$")] = ""
    permissions: dict[Host, Name] = Field(default_factory=dict)
    rate: float = Field(default=1.0, gt=0)
    workers: int = Field(default=12, ge=1, le=64)
    timeout: float = Field(default=30.0, gt=0, le=3600)
    tries: int = Field(default=4, ge=1, le=20)
    backoff: float = Field(default=2.0, ge=0, le=3600)
    max_wait: float = Field(default=300.0, gt=0, le=86400)
    max_page_mb: float = Field(default=10.0, gt=0, le=1000)
    refresh_days: float = Field(default=30.0, ge=0)
    min_yield: float = Field(default=0.9, ge=0, le=1)
    chromium: str = ""
    chromedriver: str = ""
    goodreads: GoodreadsSettings = Field(default_factory=GoodreadsSettings)
    naver: NaverSettings = Field(default_factory=NaverSettings)
