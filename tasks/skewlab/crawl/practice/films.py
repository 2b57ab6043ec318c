"""Synthetic films with Korean reviews, assembled from phrases. Ratings follow the mood loosely."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

# By mood: its share of reviews, its usual rating, and what people say. Some phrases avoid the
# plain word for the emotion and some negate another, as real reviews do.
MOODS = {
    "joy": (
        44,
        9,
        "정말 기뻤어요|보는 내내 행복했다|너무 즐거웠어요|웃음이 멈추질 않네요|기쁘고 유쾌하다|기분 좋아짐",
    ),
    "sadness": (
        18,
        8,
        "너무 슬퍼요|정말 슬펐다|눈물이 계속 났어요|가슴이 먹먹하다|슬프고 우울해짐|펑펑 울었네요",
    ),
    "anger": (11, 2, "진짜 화가 난다|화나서 중간에 나왔어요|짜증만 났다|보다가 열받네|분노가 치민다"),
    "fear": (7, 7, "너무 무서웠어요|정말 무섭다|소름이 돋았다|겁나서 눈을 가렸어요|밤에 생각날까 두렵다"),
    "disgust": (4, 2, "정말 역겹다|역겨워서 못 보겠어요|징그럽고 더럽다|속이 메스꺼웠다|혐오스럽네요"),
    "neutral": (16, 6, "그냥 그랬어요|무난한 편이다|별로 안 슬프다|무섭지 않았어요|시간은 잘 갑니다"),
}
OPENINGS = (
    "친구랑 봤는데|주말에 혼자 봤는데|기대 없이 봤는데|두 번째 관람인데|가족과 갔는데|조조로 봤는데|솔직히|"
)
SUBJECTS = "결말|배우 연기|음악|첫 장면|주인공 이야기|후반부 전개|대사|연출|마지막 편지|바닷가 장면"
ENDINGS = "|||.|!!|...| ㅠㅠ| ㅋㅋ| 참고하세요| 원작도 읽어 볼게요"
TITLE_STARTS = ["푸른", "마지막", "한밤의", "작은", "잃어버린", "겨울"]
TITLE_ENDS = ["등대지기", "우체통", "과수원", "회전목마", "간이역"]


@dataclass(frozen=True)
class Review:
    id: int
    rating: int
    day: date
    text: str
    ticket_holder: bool
    spoiler: bool


@dataclass(frozen=True)
class Film:
    code: int
    title: str
    reviews: list[Review]  # newest first


def make_films(seed: int) -> list[Film]:
    titles = [f"{start} {end}" for start in TITLE_STARTS for end in TITLE_ENDS]
    return [_film(seed, 9001 + place, title) for place, title in enumerate(titles)]


def _film(seed: int, code: int, title: str) -> Film:
    rng = random.Random(f"{seed} film {code}")

    def any_mood() -> str:
        return rng.choices(list(MOODS), [share for share, _, _ in MOODS.values()])[0]

    def pick(phrases: str) -> str:
        return rng.choice(phrases.split("|"))

    tone, day, reviews = any_mood(), date(2025, 6, 30), []
    for place in range(rng.randint(30, 70)):
        _, usual, phrases = MOODS[tone if rng.random() < 0.45 else any_mood()]
        rating = min(max(usual + rng.randint(-2, 2), 1), 10) if rng.random() < 0.9 else rng.randint(1, 10)
        aside = f" {pick(SUBJECTS)} 쪽은 {pick(MOODS[any_mood()][2])}" if rng.random() < 0.2 else ""
        text = f"{pick(OPENINGS)} {pick(SUBJECTS)} 때문에 {pick(phrases)}{aside}{pick(ENDINGS)}".strip()
        day -= timedelta(days=rng.randint(0, 3))
        reviews.append(Review(code * 1000 - place, rating, day, text, rng.random() < 0.6, rng.random() < 0.1))
    return Film(code, title, reviews)
