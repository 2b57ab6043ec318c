"""The practice films in Naver's markup. The search page holds no reviews until its script runs."""

import json
from html import escape

from skewlab.crawl.practice.films import Film, Review
from skewlab.crawl.practice.goodreads_pages import page

WIDGET_PATH = "/dcontent/nqapirender.nhn"
WIDGET_PAGE = 10

SCRIPT = """
const code = document.querySelector('.button_like').dataset.cid;
for (const tab of document.querySelectorAll('._content')) {
  const name = tab.dataset.tab, box = tab.querySelector('._scroller'), list = box.firstChild;
  let number = 0, more = true, spoilers = false, queue = Promise.resolve();
  const load = again => queue = queue.then(async () => {
    if (again) { number = 0; more = true; list.innerHTML = ''; }
    if (!more) return;
    const query = new URLSearchParams({u1: code, u2: ++number, u4: spoilers, u5: name == 'audience'});
    const reply = await (await fetch(`WIDGET_PATH?${query}`)).json();
    list.insertAdjacentHTML('beforeend', reply.html);
    more = reply.hasNext;
  });
  box.onscroll = () => box.scrollTop && load();
  tab.querySelector('button').onclick = () => { spoilers = !spoilers; load(true); };
  document.querySelector(`li[data-tab=${name}] a`).onclick = () => {
    document.querySelectorAll('._content').forEach(other => other.hidden = other != tab);
    load(true);
  };
}
""".replace("WIDGET_PATH", WIDGET_PATH)


def search_page(film: Film | None) -> str:
    if film is None:
        return page("검색 결과가 없습니다.")
    names = {"audience": "실관람객", "netizen": "네티즌"}
    tabs = "".join(f'<li data-tab="{name}"><a>{label}</a></li>' for name, label in names.items())
    lists = "".join(
        f'<div class="_content" data-tab="{name}" hidden><button title="스포일러">스포일러 포함</button>'
        '<div class="lego_review_list _scroller" style="height:200px;overflow:auto"><ul></ul></div></div>'
        for name in names
    )
    return page(
        f'<div class="title_area"><h2 class="title"><strong class="_text">{film.title}</strong></h2></div>'
        f'<div class="button_like" data-sid="MOVIE" data-cid="{film.code}"></div>'
        f"<ul>{tabs}</ul>{lists}<script>{SCRIPT}</script>"
    )


def widget_reply(film: Film, number: int, ticket_holders: bool, spoilers: bool) -> str:
    reviews = [r for r in film.reviews if r.ticket_holder == ticket_holders and (spoilers or not r.spoiler)]
    end = number * WIDGET_PAGE
    cards = "".join(_card(film, review) for review in reviews[end - WIDGET_PAGE : end])
    return json.dumps({"html": cards, "hasNext": end < len(reviews)})


def _card(film: Film, review: Review) -> str:
    badge = '<span class="lego_badge_movie_visit">관람객</span>' if review.ticket_holder else ""
    return (
        f'<li class="area_card _item" data-rating-id="{review.id}" data-movie-code="{film.code}" '
        f'data-report-writer-id="practice-reader" data-report-title="{escape(review.text)}" '
        f'data-report-time="{review.day:%Y%m%d} 12:00">'
        f'<div class="area_text_box"><span class="blind">별점(10점 만점 중)</span>{review.rating}</div>'
        f'{badge}<span class="desc _text">{escape(review.text[:20])}...</span></li>'
    )
