"""Cutting text into words, or Korean text into morphemes."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

from skewlab.base import outside
from skewlab.base.errors import NotApplicable
from skewlab.base.processes import cores

Tokenizer = Literal["words", "marks", "spaces", "kiwi", "spacing", "okt"]
# Emoji, "!" and "?" say a lot; commas and full stops only add length.
WORD = re.compile(r"\w+|[^\w\s.,'’]")
MARKS = re.compile(r"\w+(?:'\w+)?|--|[^\w\s]")  # for style, where every comma counts
LONGEST = 20_000  # characters of one text that Kiwi reads


class Token(NamedTuple):
    form: str
    tag: str  # Kiwi's part of speech, or "" where there is none
    start: int
    end: int


def require_extra(module: str) -> None:
    outside.watch("module", module)
    if not find_spec(module):
        raise NotApplicable(f"it needs {module}: install skewlab's `korean` extra")


@cache
def _kiwi() -> Any:
    from kiwipiepy import Kiwi

    # The dictionary of multi-word names takes seconds to load, and holds no word for a feeling.
    return Kiwi(num_workers=cores(), load_multi_dict=False)


@cache
def okt() -> Any:
    require_extra("konlpy")
    outside.watch("program", "java")
    from konlpy.tag import Okt

    try:
        return Okt()
    except (OSError, ValueError) as error:
        raise NotApplicable("Okt needs Java: install it") from error


def tokens(texts: Iterable[str], tokenizer: Literal["words", "kiwi"]) -> Iterator[list[Token]]:
    if tokenizer == "words":
        for text in texts:
            yield [Token(found[0].lower(), "", *found.span()) for found in WORD.finditer(text)]
        return
    for analysed in _kiwi().tokenize((text[:LONGEST] for text in texts), normalize_coda=True):
        yield [Token(token.form.lower(), token.tag, token.start, token.end) for token in analysed]


def words(texts: Iterable[str], tokenizer: Tokenizer) -> Iterator[list[str]]:
    """`spaces` is no tokenizer at all, and `spacing` the same after Kiwi has corrected the spaces."""
    if tokenizer == "kiwi":
        return ([token.form for token in text] for text in tokens(texts, tokenizer))
    if tokenizer == "okt":
        return (okt().morphs(text, norm=True, stem=True) for text in texts)
    if tokenizer == "spacing":
        texts = _kiwi().space(text[:LONGEST] for text in texts)
    cut = {"words": WORD.findall, "marks": MARKS.findall}.get(tokenizer, str.split)
    return (cut(text.lower()) for text in texts)
