"""Naver: a title gives a movie code, and the review widget gives its reviews, tab by tab."""

from contextlib import closing
from functools import partial
from urllib.parse import urlencode

from skewlab.base.errors import SkewlabError
from skewlab.crawl.engine import Crawl, cannot_do_without
from skewlab.crawl.parsers.naver import CARD, WIDGET, parse_naver
from skewlab.crawl.problems import Forbidden, ParseFailure
from skewlab.crawl.settings import NaverSettings

DOMAINS = ("naver.com", "naver.net", "pstatic.net")
ORDER_LABELS = {"newest": "최신순", "sympathyScore": "공감순"}

SHOWN = "const shown = css => [...document.querySelectorAll(css)].filter(node => node.offsetParent);"
CLICK = f"{SHOWN} const [node] = shown(arguments[0]); node?.click(); return !!node"
CLICK_LABEL = f"{SHOWN} shown('a, button').find(node => node.innerText.trim() == arguments[0])?.click()"
SCROLL = f"{SHOWN} shown(arguments[0]).forEach(node => node.scrollTop = node.scrollHeight)"
CARD_IDS = f"{SHOWN} return shown(arguments[0]).map(node => node.dataset.ratingId)"


def crawl_naver(crawl: Crawl, plan: NaverSettings) -> None:
    if not plan.titles and not plan.codes:
        raise SkewlabError(
            "Nothing to crawl. Give --title or --code, or import saved pages with --pages DIR."
        )
    if plan.browser and plan.codes:
        raise SkewlabError("The browser finds a film by its title. Give --title, or drop --browser.")
    if not crawl.offline:
        # The widget is part of the search page, so that page's rules hold for it, on whichever host.
        url = _search_url(plan, (*plan.titles, *plan.codes)[0])
        try:
            crawl.fetcher.check(url)
        except Forbidden as problem:
            raise cannot_do_without(plan.url, problem) from None
    if plan.browser:
        _with_browser(crawl, plan)
        return
    found = crawl.each(lambda title: crawl.need(_search_url(plan, title), "movie", parse_naver), plan.titles)
    codes = dict.fromkeys([*(page.ids("movie")[0] for page in found), *plan.codes])
    tabs = [(code, tab) for code in codes for tab in plan.tabs]
    for _ in crawl.each(lambda entry: _page_through(crawl, plan, *entry), tabs):
        pass


def _search_url(plan: NaverSettings, query: str) -> str:
    return f"{plan.url.rstrip('/')}/search.naver?" + urlencode(
        {"where": "nexearch", "pkid": 68, "query": query}
    )


def _page_through(crawl: Crawl, plan: NaverSettings, code: str, tab: str) -> None:
    """Ask for what the widget asks for as it is scrolled."""
    query = {"where": "nexearch", "pkid": 68, "fileKey": "movieKBPointAPI", "u1": code, "u3": plan.order}
    query |= {"u4": str(plan.spoilers).lower(), "u5": "true" if tab == "audience" else ""}
    seen: set[str] = set()
    repeats = 0
    for number in range(1, plan.max_pages + 1):
        page = crawl.need(f"{plan.widget_url}?{urlencode(query | {'u2': number})}", "reviews", parse_naver)
        # New reviews can push a whole page of old ones onto the next, so one repeat is not the end.
        repeats = repeats + 1 if seen.issuperset(page.ids("review")) else 0
        seen.update(page.ids("review"))
        if not page.more or repeats == 2:
            return


def _with_browser(crawl: Crawl, plan: NaverSettings) -> None:
    from skewlab.crawl.browser import Browser  # only this path needs Selenium

    def render(url: str, tab: str) -> bytes:
        body = crawl.fetcher.get(url).body
        parse_naver(body)  # a challenge stops here, before a browser could run it
        browser.open(url, body)
        if not browser.act(CLICK, f"li[data-tab={tab}] a") or not browser.read(CARD_IDS, WIDGET):
            raise ParseFailure(f"the layout has changed (no review list in a tab {tab})")
        browser.act(CLICK_LABEL, ORDER_LABELS[plan.order])
        if plan.spoilers:
            browser.act(CLICK, "button[title='스포일러']")
        seen = set(browser.read(CARD_IDS, CARD))
        for _ in range(plan.max_pages - 1):
            browser.act(SCROLL, WIDGET)
            if seen == (seen := seen | set(browser.read(CARD_IDS, CARD))):
                break
        if not seen and not browser.answered:
            raise ParseFailure("; ".join(["the widget loaded nothing", *dict.fromkeys(browser.refused)]))
        return str(browser.read("return document.documentElement.outerHTML")).encode()

    with closing(Browser(crawl.fetcher, matters=lambda url: "nqapirender" in url)) as browser:
        for title in plan.titles:
            url = _search_url(plan, f"{title} 관람평")
            for tab in plan.tabs:
                view = f"{url}#{tab},{plan.order},{plan.spoilers},{plan.max_pages}"
                crawl.need(view, "movie", parse_naver, partial(render, url, tab))
