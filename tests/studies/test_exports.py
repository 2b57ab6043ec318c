"""A Goodreads export, matched to the catalogue."""

import numpy as np
import pandas as pd
import pytest

from helpers import SHARED, needs_shared
from skewlab.base.errors import SkewlabError
from skewlab.data.editions import isbn13
from skewlab.recommending.exports import Entry, Finder, read_export
from skewlab.studies import load_library
from studies.libraries import DATA, export

SHELF = [
    ("The Salt Road (Tides, #1)", "J.R. Marsh"),
    ("The Salt Road: The Graphic Novel", "J.R. Marsh"),
    ("Tides Boxed Set (Tides, #1-3)", "J.R. Marsh"),
    ("Ebb (Tides, #2)", "J.R. Marsh"),
    ("Owl: Night", "Zoë Quill, Some Painter"),
    ("Owl: Day", "Zoë Quill"),
    ("Moss & Stone: A Memoir", "Zoë Quill"),
    ("Ink (Ink, #1)", "Zoë Quill"),
]


def finder():
    catalogue = pd.DataFrame(SHELF, columns=["title", "authors"]).assign(
        original_title="", work_id="", best_book_id=""
    )
    return Finder(catalogue.assign(key=[*map(str, range(len(SHELF)))], isbn=["9780306406157"] + [""] * 7))


@pytest.mark.parametrize(
    ("title", "author", "key", "isbn", "expected"),
    [
        ("Der Salzweg", "J.R. Marsh", "0", "", 0),
        ("Der Salzweg", "Marsh, John", "", '="0-306-40615-2"', 0),
        ("SALT ROAD", "John R. Marsh Jr.", "", "", 0),
        ("Moss and Stone", "Zoe Quill", "", "", 6),
        ("Another Book", "Some Body", "3", "", None),
        ("The Salt Road", "Kim Marsh", "", "", None),
        ("Owl", "Zoë Quill", "", "", None),
        ("Owl: Dusk", "Zoë Quill", "", "", None),
        ("Ink (Ink, #2)", "Zoë Quill", "", "", None),
        ("Ebb: The Graphic Novel", "J.R. Marsh", "", "", None),
    ],
)
def test_matching_prefers_no_match_to_a_wrong_one(title, author, key, isbn, expected):
    found = finder().find(Entry(title, author, key, (isbn13(isbn),), 5, True))
    assert (found and found[0]) == expected


def test_other_editions_boxed_sets_and_earlier_volumes_count_as_read():
    assert finder().editions(Entry("Ebb", "J. Marsh", "", (), 5, True), 3) == {0, 2, 3}
    assert finder().editions(Entry("Salt Road", "J. Marsh", "", (), 5, True), 0) == {0, 1, 2}
    assert finder().editions(Entry("The First Two (Tides #1-2)", "J. Marsh", "", (), 5, True), None) == {
        0,
        2,
        3,
    }


def test_damaged_exports_give_entries_or_a_message(tmp_path):
    generator, clean = np.random.default_rng(0), export(tmp_path / "a.csv").read_bytes()
    outcomes = set()
    for _ in range(150):
        damaged = bytearray(clean)
        for place in generator.integers(len(clean), size=2):
            damaged[place] = generator.choice(list(b'",\n(#-\xff0'))
        (path := tmp_path / "b.csv").write_bytes(damaged)
        try:
            outcomes.add(all(0 <= entry.stars <= 5 for entry in read_export(path)))
        except SkewlabError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@needs_shared
def test_a_real_export_matches(tmp_path, monkeypatch):
    monkeypatch.setenv("SKEWLAB_MIRROR", str(SHARED))
    real = Finder(
        load_library(
            tmp_path, DATA.model_copy(update={"options": {"more_ratings": False}}), tmp_path
        ).catalogue
    )
    rated = [entry for entry in read_export(SHARED / "goodreads_exports/library_2020.csv") if entry.stars]
    missed = [entry.title for entry in rated if not real.find(entry)]
    assert (len(rated), len(missed)) == (253, 72)
    assert sum(title.startswith("Tsubasa") for title in missed) == 2  # the catalogue has only another volume
