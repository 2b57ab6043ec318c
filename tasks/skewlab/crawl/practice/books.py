"""Synthetic books. Shelves, covers and blurbs each follow a hidden emotion, but not always."""

import io
import random
from dataclasses import dataclass

from PIL import Image, ImageDraw

from skewlab.crawl.settings import EMOTION_SHELVES

SHARES = {"happiness": 52, "fear": 27, "sadness": 14, "anger": 3, "disgust": 2, "surprise": 2}
WORDS = {
    "happiness": "picnic wedding puppy bakery holiday sunshine prank festival",
    "fear": "cellar ghost midnight scream shadow crypt stalker curse",
    "sadness": "funeral farewell widow rain illness orphan ashes regret",
    "anger": "betrayal trial riot tyrant feud verdict",
    "disgust": "swamp maggot sewer plague rot slime",
    "surprise": "secret twin riddle mask heist double",
}
PLAIN_WORDS = "town letter summer house journey sister river school garden train island map"
GENRES = {"happiness": "Humor", "fear": "Horror", "sadness": "Drama"}
COLOURS = {
    "happiness": (240, 200, 80),
    "fear": (45, 25, 35),
    "sadness": (95, 125, 165),
    "anger": (190, 50, 40),
    "disgust": (105, 130, 50),
    "surprise": (170, 90, 190),
}


@dataclass(frozen=True)
class Book:
    id: int
    title: str
    author: int
    blurb: str
    genres: list[str]
    shelves: dict[str, int]
    reviews: list[tuple[int, str]]
    look: str | None  # the emotion that its cover is drawn in; None for a book without a cover


def make_book(seed: int, book_id: int, authors: int) -> Book:
    rng = random.Random(f"{seed} book {book_id}")

    def any_emotion() -> str:
        return rng.choices(list(SHARES), list(SHARES.values()))[0]

    def mostly(chance: float) -> str:
        return emotion if rng.random() < chance else any_emotion()

    def word() -> str:
        return rng.choice((WORDS[mostly(0.55)] if rng.random() < 0.4 else PLAIN_WORDS).split())

    emotion = any_emotion()
    shelves = {rng.choice(EMOTION_SHELVES[any_emotion()]): rng.randint(1, 30)} if rng.random() < 0.3 else {}
    shelves[rng.choice(EMOTION_SHELVES[mostly(0.9)])] = rng.randint(20, 400)
    return Book(
        id=book_id,
        title=f"The {word().title()} of the {word().title()}",
        author=rng.randint(1, authors),
        blurb=f"A {word()} and a {word()} lead to the {word()}. Then come the {word()}, the {word()} "
        f"and one last {word()}.",
        genres=["Fiction", GENRES.get(mostly(0.6), "Mystery")],
        shelves=shelves,
        reviews=[
            (
                rng.choices(range(1, 6), [1, 2, 5, 9, 8])[0],
                f"The {word()} stayed with me, as did the {word()}.",
            )
            for _ in range(rng.randint(0, 3))
        ],
        look=mostly(0.7) if rng.random() < 0.97 else None,
    )


def draw_cover(seed: int, book: Book) -> bytes:
    """Shapes alone, in whole numbers: fonts and floating point would differ between machines."""
    rng = random.Random(f"{seed} cover {book.id}")

    def near(spread: int) -> tuple[int, ...]:
        return tuple(
            min(max(part + rng.randint(-spread, spread), 0), 255) for part in COLOURS[str(book.look)]
        )

    image = Image.new("RGB", (64, 96), near(55))
    pen = ImageDraw.Draw(image)
    for _ in range(rng.randint(5, 9)):
        x, y, size = rng.randint(-8, 56), rng.randint(0, 84), rng.randint(10, 30)
        if book.look == "happiness":
            pen.ellipse((x, y, x + size, y + size), near(120))
        elif book.look == "fear":
            pen.polygon([(x, y), (x + size // 2, y), (x + size // 4, y + 2 * size)], near(120))
        else:
            pen.rectangle((x, y, x + size // 4, y + 2 * size), near(120))
    top = rng.randint(4, 70)
    pen.rectangle((6, top, rng.randint(34, 58), top + 6), "white")
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
