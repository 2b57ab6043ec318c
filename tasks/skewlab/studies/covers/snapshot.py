"""Books from a Goodreads snapshot."""

from collections import Counter, defaultdict
from pathlib import Path

from skewlab.base.params import Data
from skewlab.crawl.snapshot import read_snapshot
from skewlab.studies.base import Loaded, snapshot_origin
from skewlab.studies.covers.labels import Book, Shelved, shelf_name


class GoodreadsSnapshot(Shelved):
    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        snapshot, emotion_of = read_snapshot(path), self.emotion_of
        reviews = defaultdict(list)
        for review in snapshot.records["reviews"]:
            reviews[review["book_id"]].append(f"-{shelf_name(review['text'] or '')}-")
        books, guessed = [], 0
        for record in snapshot.records["books"]:
            shelves = {shelf_name(shelf): count for shelf, count in record["shelves"].items()}
            if not shelves:
                # A genre counts as one reader's shelf, and so does a review that uses a shelf's words.
                votes = Counter(genre for genre in map(shelf_name, record["genres"]) if genre in emotion_of)
                votes.update(
                    shelf for text in reviews[record["id"]] for shelf in emotion_of if _says(text, shelf)
                )
                shelves = dict(votes.most_common())
                guessed += bool(shelves) and record["id"] in snapshot.covers
            author = record["authors"][0]["name"] if record["authors"] else ""
            cover = snapshot.covers.get(record["id"])
            books.append(
                Book(record["id"], record["title"] or "", author, record["blurb"] or "", shelves, cover)
            )
        note = (
            f"{guessed:,} books have no shelves in the snapshot, so genres and review text gave their labels."
        )
        return self.labelled(
            books, snapshot_origin(snapshot.path, snapshot.manifest) | {"notes": [note] * bool(guessed)}
        )


def _says(text: str, shelf: str) -> bool:
    return text.count(f"-{shelf}-") > sum(text.count(f"-{no}-{shelf}-") for no in ("not", "never", "t", "no"))
