"""The practice books in Goodreads' markup, cut down to what a parser meets."""

import json
from html import escape

from skewlab.crawl.practice.books import Book

LIST_PAGE, SHELF_PAGE = 100, 50


def page(body: str, head: str = "") -> str:
    return f'<!DOCTYPE html><html><head><meta charset="utf-8">{head}</head><body>{body}</body></html>'


def _cover(book: Book) -> str:
    return f"/covers/{book.id}.jpg" if book.look else "/assets/nophoto/book/111x148.png"


def _name(author: int) -> str:
    return f"Practice Author {author}"


def _entry(book: Book, edition: str = "") -> str:
    return (
        f'<img src="{_cover(book).replace(".jpg", "._SX50_.jpg")}">'
        f'<a class="bookTitle" href="/book/show/{book.id}-book">{escape(book.title)}{edition}</a> by '
        f'<div><a class="authorName" href="/author/show/{book.author}.A">{_name(book.author)}</a></div>'
    )


def _table(books: list[Book]) -> str:
    rows = (f'<tr itemscope itemtype="http://schema.org/Book"><td>{_entry(book)}</td></tr>' for book in books)
    return f'<table class="tableList">{"".join(rows)}</table>'


def _next(number: int) -> str:
    return f'<a class="next_page" href="?page={number + 1}">next</a>'


def list_page(books: list[Book], number: int) -> str:
    end = number * LIST_PAGE
    return page(_table(books[end - LIST_PAGE : end]) + (_next(number) if end < len(books) else ""))


def shelf_page(books: list[Book], name: str, number: int) -> str:
    """Like the real one when signed out, it links to a next page but always shows the first."""
    shelved = sorted((book for book in books if name in book.shelves), key=lambda book: -book.shelves[name])
    rows = "".join(
        f'<div class="elementList"><div class="left">{_entry(book, " (Paperback)")}'
        f"(shelved {book.shelves[name]} times as <em>{escape(name)}</em>)</div></div>"
        for book in shelved[:SHELF_PAGE]
    )
    aside = '<div class="elementList"><div class="left"><a href="/genres/fiction">Fiction</a></div></div>'
    return page((rows or "Showing 0-0 of 0") + aside + (_next(number) if len(shelved) > SHELF_PAGE else ""))


def genre_page(books: list[Book], name: str) -> str:
    boxes = "".join(
        f'<div class="bookBox"><a href="/book/show/{book.id}"><img alt="{escape(book.title)}"></a></div>'
        for book in [book for book in books if name.title() in book.genres][:45]
    )
    return page(f"<h1>{escape(name.title())}</h1>{boxes}")


def author_page(books: list[Book], author: int) -> str:
    return page(
        f'<h1 class="authorName"><span itemprop="name">{_name(author)}</span></h1>'
        '<div class="dataTitle">Born</div> in Practice Town'
        + _table([book for book in books if book.author == author]),
        f'<link rel="canonical" href="/author/show/{author}.A">',
    )


def shelves_page(book: Book) -> str:
    rows = "".join(
        f'<div class="shelfStat"><a href="/genres/{name}">{name}</a>'
        f'<div class="smallText">{count:,} people</div></div>'
        for name, count in {"to-read": 1000 + book.id, **book.shelves}.items()
    )
    return page(f'<h1><a href="/book/show/{book.id}">{escape(book.title)}</a> &gt; Top Shelves</h1>{rows}')


def book_page(book: Book) -> str:
    reviews = {
        f"Review:{place}": {
            "id": f"{book.id}-{place}",
            "creator": {"__ref": "User:1"},
            "createdAt": 1_600_000_000_000 + book.id * 10**7,
            "rating": rating,
            "text": f"<i>{escape(text)}</i>",
        }
        for place, (rating, text) in enumerate(book.reviews)
    }
    graph = {
        "ROOT_QUERY": {
            f'getBookByLegacyId({{"legacyId":"{book.id}"}})': {"__ref": "Book:1"},
            "getReviews": {"edges": [{"node": {"__ref": key}} for key in reviews]},
        },
        "Book:1": {
            "legacyId": book.id,
            "title": book.title,
            "description": escape(book.blurb),
            "imageUrl": _cover(book),
            "primaryContributorEdge": {"node": {"__ref": "Contributor:1"}, "role": "Author"},
            "bookGenres": [{"genre": {"name": name}} for name in book.genres],
            "details": {"isbn": f"{book.id:010}", "language": {"name": "English"}},
            "work": {"__ref": "Work:1"},
        },
        "Work:1": {"legacyId": book.id, "details": {"shelvesUrl": f"/work/shelves/{book.id}"}},
        "Contributor:1": {"legacyId": book.author, "name": _name(book.author)},
        "User:1": {"name": "practice-reader"},
        **reviews,
    }
    return next_data(graph)


def next_data(graph: dict[str, object]) -> str:
    data = json.dumps({"props": {"pageProps": {"apolloState": graph}}}).replace("<", "\\u003c")
    return page(f'<div id="__next"></div><script id="__NEXT_DATA__" type="application/json">{data}</script>')
