"""Cleaning a book. The prose is made up."""

import random
import textwrap

import numpy as np
import pandas as pd
import pytest

from skewlab.data.books import Cutting, paragraphs
from skewlab.data.prose import masked, sentences, uniform
from skewlab.data.read import read_text
from skewlab.evaluation.passages import runs, vote


def filler(word, count=6):
    paragraph = f"The {word} was slow that year, and nobody in the valley cared to speak of it. " * 4
    return "\n\n".join([textwrap.fill(paragraph, 70)] * count)


HEADERS = [
    "The Project Gutenberg EBook of Mud\n\n*** START OF THIS PROJECT GUTENBERG EBOOK MUD ***",
    "Licence first.\n\n***START OF THE PROJECT GUTENBERG EBOOK A TITLE THAT RUNS\nOVER TWO LINES***",
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nYou may copy it.\n\n*END*THE SMALL PRINT! Ver.04*END*",
    "",
]
BODY = f"""
Produced by some volunteers, with care.

MUD

CONTENTS

CHAPTER I. Rain

CHAPTER II. More Rain

PREFACE

{filler("editor")}

CHAPTER I

"All That Falls Is Wet"

{filler("harvest", 30)}

[Illustration: A field, and
a gate in it.]

     The rain it fell,
     The rain it fell again.

She had walked a long way over the ridge[12] before she turned and

looked back at the house.

CHAPTER II

{filler("thaw", 30)}

THE END

{filler("publisher", 2)}

End of Project Gutenberg's Mud, by Somebody

*** END OF THIS PROJECT GUTENBERG EBOOK MUD ***

{filler("licence")}
"""


@pytest.mark.parametrize("header", range(len(HEADERS)))
def test_only_the_authors_paragraphs_are_left(header):
    found = paragraphs(HEADERS[header] + "\n" + BODY)
    walk = "She had walked a long way over the ridge before she turned and looked back at the house."
    assert found == [uniform(filler("harvest", 1))] * 30 + [walk] + [uniform(filler("thaw", 1))] * 30


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_editions_give_the_same_rows(tmp_path, encoding):
    editions = [
        "“I _won’t_ go to the café to-day,” said Mr Hale—and he stayed… “Ask me later on, then.”",
        "'I WON'T go to the cafe today,' said Mr. Hale -- and he stayed . . . 'Ask me later on, then.'",
    ]
    for text in editions:
        (path := tmp_path / "book.txt").write_bytes(text.replace(" said", "\r\nsaid").encode(encoding))
        said = '"I won\'t go to the cafe today," said Mr. Hale--and he stayed... "Ask me later on, then."'
        assert " ".join(Cutting().cut(read_text(path))) == said


@pytest.mark.parametrize("width", [38, 10_000])
def test_narrow_and_unwrapped_text_is_prose_too(width):
    paragraph = textwrap.fill(filler("thaw", 1), width) + "\n" * (1 + (width < 100))
    assert (
        len(paragraphs("\n\n".join(f"Chapter {n}\n" + "\n" * (width < 100) + paragraph * 5 for n in (1, 2))))
        == 10
    )


def test_speech_is_cut_into_sentences_and_loses_no_word():
    assert sentences('"Why?" he said. "Mr. Hale is here. So am I."') == [
        '"Why?" he said.',
        '"Mr. Hale is here.',
        'So am I."',
    ]
    pieces = ['"', "'", "Dr.", "no", "Yes.", "why?", "--", "(so", "it)", "Go!", "é", "I."]
    generator = random.Random(0)
    for _ in range(500):
        text = uniform(
            "".join(generator.choice(pieces) + generator.choice(["", " ", " "]) for _ in range(14))
        )
        assert [*filter(str.isalpha, "".join(sentences(text)))] == [*filter(str.isalpha, text)]


def test_damaged_books_never_raise():
    generator = random.Random(0)
    for _ in range(60):
        start, stop = sorted(generator.sample(range(len(BODY)), 2))
        text = list(BODY[start:stop])
        for _ in range(20):
            text.insert(
                generator.randrange(len(text) + 1), generator.choice(["[", "]", "\n\n", "'", "_", "\0", "I"])
            )
        assert all(row.strip() and "\n" not in row for row in Cutting(mask_names=True).cut("".join(text)))


def test_units_and_masks():
    text = (
        "Then we saw Orla come in. Orla had the Hope of a hope and a hope.\n\nThe door was shut behind her."
    )
    assert [len(Cutting(**how).cut(text)) for how in ({}, {"together": 2}, {"unit": "paragraph"})] == [
        3,
        2,
        2,
    ]
    assert masked(Cutting().cut(text))[:2] == [
        "Then we saw Name come in.",
        "Name had the Hope of a hope and a hope.",
    ]


def test_a_passage_is_consecutive_lines_of_one_group():
    generator = np.random.default_rng(0)
    lines = np.sort(generator.choice(400, 380, replace=False))
    rows = pd.DataFrame({"line": lines, "group": lines // 90, "label": "a"}).sample(frac=1, random_state=0)
    found = runs(rows, 5)
    assert len(found) > 50 and len(np.unique(found)) == found.size
    assert (np.diff(rows["line"].to_numpy()[found]) == 1).all()
    assert (np.diff(rows["group"].to_numpy()[found]) == 0).all()
    assert vote(np.array([[0.9, 0.1]] * 9 + [[0.0, 1.0]])).argmax() == 0
