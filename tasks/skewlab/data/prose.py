"""Prose without the marks of its edition, and cut into sentences."""

import re
import unicodedata

import sentencex

# fmt: off
_MARKS = str.maketrans({
    **dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’`´", "'"), **dict.fromkeys("—–―", "--"),
    **dict.fromkeys("_*|\u00ad\ufeff"), "…": "...", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "£": "L",
})
# fmt: on
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"</?[ibu]>|<i |(?<=[\w.,;!?])>", ""),
        (r" ?--+ ?| - ", "--"),
        (r" ?\.(?: ?\.){2,}", "..."),
        (r" (?=[;:!?,])", ""),
        (r"\b(Mrs?|Dr|St|Messrs) ", r"\1. "),
        (r"\b([Tt]o)-(day|morrow|night)\b", r"\1\2"),
        (r"(?<=\w) n't\b", "n't"),
        # British editions put speech in single quotes. An apostrophe that opens no pair stays.
        (r"(?<![\w.,!?])'(\w.{0,3000}?(?:[.,!?;:]|--))'(?!\w)", r'"\1"'),
        (r"(?<![\w.,!?])'(\w[^']{0,60}\w)'(?!\w)", r'"\1"'),
        (r"^'(?=[A-Z])(?!T(?:is|was|were|ain|won|would)\b)", '"'),
    )
]
_CAPITALS = re.compile(r"\b(?![IVXLC]+\b)[A-Z][A-Z']*[A-Z]\b")
_QUOTES = re.compile(r'"+(?=[^\s"])|(?<=[^\s"])"+')
_CAPITALISED = re.compile(r"(?<![\w'])(?!I\b)[A-Z][a-z]+")
_OPENERS = ('"', ".", "!", "?", ":", "")
NAME = "Name"


def plain_marks(text: str) -> str:
    """One kind of quote and dash, and no italics marks or Latin accents. Line breaks stay."""
    if not text.isascii():
        apart = unicodedata.normalize("NFKD", text.translate(_MARKS))
        text = unicodedata.normalize("NFC", re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", apart))
    return text.translate(_MARKS)


def uniform(paragraph: str) -> str:
    """One line, as any edition of it would give."""
    text = " ".join(plain_marks(paragraph).split())
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)

    def lowered(found: re.Match[str]) -> str:  # some editions write italics as capitals
        before = text[max(found.start() - 2, 0) : found.start()].strip()[-1:]
        return found[0].capitalize() if before in _OPENERS else found[0].lower()

    return " ".join(_CAPITALS.sub(lowered, text).split())


def sentences(paragraph: str) -> list[str]:
    """Of a `uniform` paragraph. The splitter would keep a whole speech together, so it sees no quotes."""
    words, starts, at = paragraph.split(" "), [0], 0
    for piece in sentencex.segment("en", _QUOTES.sub("", paragraph)):
        at += piece.count(" ")
        if piece.endswith(" ") and starts[-1] < at < len(words) and not words[at][0].islower():
            starts.append(at)
    cut = (" ".join(words[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=True))
    return [sentence for sentence in cut if any(map(str.isalpha, sentence))]


def masked(texts: list[str]) -> list[str]:
    """Sentences of one book, with its names hidden: words that it capitalises in mid-sentence more than not."""
    whole = "\n".join(texts)
    counts: dict[str, int] = {}
    for word in re.findall(r"(?<=[a-z,;] )[A-Za-z][a-z]+", whole):
        counts[word] = counts.get(word, 0) + 1
    names = {word for word, count in counts.items() if word.istitle() and count > counts.get(word.lower(), 0)}
    return _CAPITALISED.sub(lambda found: NAME if found[0] in names else found[0], whole).split("\n")
