"""Naver's film panel and review widget, and the review pages of its old movie site."""

import json
import re
from datetime import date

from bs4 import Tag

from skewlab.crawl.parsers.markup import (
    Parsed,
    attribute,
    count,
    matched,
    need,
    parser,
    soup_of,
    text_of,
    tidy,
    whole_page,
)
from skewlab.crawl.problems import ParseFailure
from skewlab.crawl.snapshot import Record

CARD = "li.area_card._item"
WIDGET = ".lego_review_list"


@parser
def parse_naver(markup: str) -> Parsed:
    if markup.lstrip().startswith("{"):
        return _widget_reply(json.loads(markup))
    soup = whole_page(markup)
    if rows := soup.select(".score_result > ul > li"):
        return Parsed("reviews", [_old_review(row, _old_movie_code(soup)) for row in rows])
    movies = _movie(soup)
    reviews = _cards(soup) if soup.select_one(CARD) or soup.select_one(f"{WIDGET} li") else []
    if movies or reviews:
        return Parsed("movie" if movies else "reviews", movies + reviews)
    raise ParseFailure("no film panel or reviews on the page")


def _widget_reply(reply: Record) -> Parsed:
    soup = soup_of(reply["html"])
    more = reply.get("hasNext") in (True, "true")
    # Only a reply that is empty and the last means "no reviews"; anything else has to hold cards.
    return Parsed("reviews", _cards(soup) if more or soup.select_one("li, .area_card") else [], more=more)


def _movie(soup: Tag) -> list[Record]:
    # Books and songs have the same button.
    code = attribute(soup, "div.button_like[data-cid]:is([data-sid=MOVIE], :not([data-sid]))", "data-cid")
    if not code:
        return []
    return [{"kind": "movie", "id": code, "title": text_of(need(soup, ".title_area .title ._text"))}]


def _cards(soup: Tag) -> list[Record]:
    need(soup, CARD)
    return [_card(card) for card in soup.select(CARD)]


def _card(card: Tag) -> Record:
    score = need(card, "div.area_text_box")
    for caption in score.select("span.blind"):
        caption.decompose()
    # The visible text may be cut; the report form has all of it.
    text = tidy(str(card.get("data-report-title", ""))) or text_of(need(card, "span.desc._text"))
    return _review(
        str(card["data-rating-id"]),
        str(card["data-movie-code"]),
        count(text_of(score)),
        str(card["data-report-time"]),
        text,
        ticket_holder=bool(card.select_one(".lego_badge_movie_visit")),
    )


def _old_movie_code(soup: Tag) -> str:
    link = attribute(soup, "a[href*='code=']", "href")
    return attribute(soup, "input[name=movieCode]", "value") or matched(r"code=(\d+)", link)


def _old_review(row: Tag, movie_code: str) -> Record:
    shown = need(row, "span[id^=_filtered_ment_]")
    return _review(
        matched(r"(?:sympathy_|showPointListByNid\()(\d+)", row),
        movie_code,
        count(text_of(need(row, ".star_score em"))),
        text_of(need(row, ".score_reple dt > em:last-of-type")),
        # A long review is folded, with all of it in the link that unfolds it.
        tidy(attribute(shown, "a[data-src]", "data-src")) or text_of(shown),
        ticket_holder=bool(row.select_one(".ico_viewer")),
    )


def _review(
    review_id: str, movie_code: str, rating: int, time: str, text: str, ticket_holder: bool
) -> Record:
    return {
        "kind": "review",
        "id": review_id,
        "movie_id": movie_code,
        "rating": rating,
        "date": date.fromisoformat(re.sub(r"\D", "", time)[:8]).isoformat(),
        "text": text,
        "ticket_holder": ticket_holder,
    }
