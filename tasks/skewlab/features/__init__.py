"""Feature extractors. A new one is a subclass of `Extractor` and a line in `EXTRACTORS`."""

from collections.abc import Mapping
from typing import Any

from skewlab.base.registry import look_up
from skewlab.features.base import Extractor

EXTRACTORS = {
    "table": "table:Table",
    "word_tfidf": "tfidf:WordTfidf",
    "char_tfidf": "tfidf:CharTfidf",
    "sentence": "sentence:SentenceEncoder",
}


def make_extractor(name: str, options: Mapping[str, Any]) -> Extractor:
    extractor: Extractor = look_up("extractor", name, EXTRACTORS, __name__).parse(
        options, f"options of {name}"
    )
    return extractor
