"""Emotions from shelf names."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from skewlab.studies.base import Loaded, Loader


@dataclass
class Book:
    id: str
    title: str
    author: str
    blurb: str = ""
    shelves: dict[str, int] = field(default_factory=dict)  # most used first
    cover: Path | None = None


def shelf_name(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.casefold()))


class Shelved(Loader):
    emotions: dict[str, list[str]] = Field(min_length=2)
    genre_shelves: list[str] = Field(default_factory=list)
    strict: bool = False  # leave the genre shelves out
    min_class_rows: int = Field(30, ge=0)

    @property
    def emotion_of(self) -> dict[str, str]:
        skipped = {shelf_name(shelf) for shelf in self.genre_shelves if self.strict}
        pairs = (
            (shelf_name(shelf), emotion) for emotion, shelves in self.emotions.items() for shelf in shelves
        )
        return {shelf: emotion for shelf, emotion in pairs if shelf not in skipped}

    def labelled(self, books: list[Book], origin: dict[str, Any]) -> Loaded:
        """The top-ranked matching shelf gives the label, and all matching shelves give the scores."""
        emotion_of, rows = self.emotion_of, []
        for book in books:
            matching = [
                (shelf, count) for shelf, count in book.shelves.items() if shelf in emotion_of and count > 0
            ]
            if matching and book.cover:
                scores: Counter[str] = Counter()
                for shelf, count in matching:
                    scores[emotion_of[shelf]] += count
                top = matching[0][0]
                text = f"{book.title}\n{book.blurb}"
                rows.append(
                    (book.id, emotion_of[top], str(book.cover), text, book.author, json.dumps(scores), top)
                )
        table = pd.DataFrame(
            rows, columns=["book", "label", "image", "text", "author", "scores", "shelf"], dtype="str"
        )
        table = table.set_axis(table.pop("book").astype(int))  # a row's `line` is its Goodreads id
        givers = (
            table.value_counts(["label", "shelf"]).sort_index().sort_values(ascending=False, kind="stable")
        )
        from_genres = table["shelf"].isin(map(shelf_name, self.genre_shelves)).mean() if len(table) else 0
        notes = [f"{len(table):,} of {len(books):,} books have a cover and a shelf that names an emotion."]
        notes += [
            f"Genre shelves give {from_genres:.0%} of the labels, which are then genre more than feeling."
        ] * bool(from_genres)
        if empty := sorted(self.emotions.keys() - set(table["label"])):
            notes.append(f"No book is labelled {' or '.join(empty)}.")
        shelves = [
            [label, shelf, int(count), f"{count / len(table):.1%}"]
            for (label, shelf), count in givers.items()
        ]
        origin["notes"] = origin.get("notes", []) + notes
        origin["tables"] = [
            {
                "title": "Which shelves gave the labels",
                "header": ["emotion", "shelf", "books", "share"],
                "rows": shelves,
            }
        ]
        small = [
            label for label, count in table["label"].value_counts().items() if count < self.min_class_rows
        ]
        return Loaded(table.drop(columns="shelf"), origin, too_small=small)
