"""What stays the same between editions of a book: its ISBN's digits, its bare title, its author's name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# "Name, #3", "Name #1-3" or "Name, Book 3", in the brackets that end a Goodreads title.
_SERIES = re.compile(r"([^();]+?),? *(?:#|\bbook |\bno\. ?)(\d+(?:\.\d+)?)(?: ?- ?#?(\d+))?", re.IGNORECASE)
_SUFFIXES = {"jr", "sr", "ii", "iii", "phd", "md"}


def isbn13(written: str) -> str:
    """From either length, also as Goodreads' ="..." or after a spreadsheet has dropped the zeros. Else ""."""
    digits = re.sub(r'[\s"=\'-]|\.0$', "", written).upper()
    if re.fullmatch(r"\d{6,9}[\dX]", digits):
        ten = digits.zfill(10)
        if sum((10 - place) * "0123456789X".index(digit) for place, digit in enumerate(ten)) % 11 == 0:
            return f"978{ten[:9]}{_check_digit('978' + ten[:9])}"
    return digits if re.fullmatch(r"97[89]\d{10}", digits) and digits[12] == _check_digit(digits) else ""


def _check_digit(digits: str) -> str:
    return str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits[:12])) % 10)


def bare(text: str) -> str:
    """Lower-case words without accents, punctuation or a leading article."""
    apart = unicodedata.normalize("NFKD", text.casefold().replace("&", " and "))
    joined = re.sub(r"[\u0300-\u036f'’]", "", apart)
    return re.sub(r"^(?:the|an?) ", "", " ".join(re.findall(r"[^\W_]+", joined)))


@lru_cache(2**16)
def person(name: str) -> str:
    """An initial and a surname, which "J.R.R. Tolkien" and "Tolkien, John" share."""
    last, _, first = name.partition(",")
    ordered = name if bare(first) in _SUFFIXES else f"{first} {last}"
    words = [word for word in bare(f"x {ordered}").split()[1:] if word not in _SUFFIXES]
    return f"{words[0][0]} {words[-1]}" if words else ""


@dataclass(frozen=True)
class Title:
    whole: str  # without the series
    main: str  # nor the subtitle
    parts: frozenset[str]  # the titles that it may be an edition or an omnibus of
    series: tuple[
        tuple[str, float, float], ...
    ]  # each name, with the first and last volume that the book holds

    @classmethod
    def of(cls, written: str) -> "Title":
        name, brackets = re.fullmatch(
            r"(?s)(.*?)((?:\s*[(\[][^()\[\]]*[)\]])*)", written.strip()[:400]
        ).groups()  # type: ignore[union-attr]
        series = [
            (bare(each), float(low), float(high or low)) for each, low, high in _SERIES.findall(brackets)
        ]
        name = name or written
        pieces = [*map(bare, re.split(r"(?i)[:;/]| - |, or\b|(?:and|&) other\b", name))]
        main = bare(re.split(r"[:;]| - |, or\b", name)[0])
        return cls(bare(name), main, frozenset(pieces) - {""}, tuple(series))

    def overlaps(self, other: "Title") -> bool:
        """Whether the two hold a volume in common, as a boxed set and one of its books do."""
        return any(
            name == theirs
            and any(start <= volume <= stop and volume % 1 in (0, start % 1) for volume in ends)
            for name, low, high in self.series
            for theirs, first, last in other.series
            for (start, stop), ends in (((low, high), (first, last)), ((first, last), (low, high)))
        )

    def follows(self, other: "Title") -> bool:
        """Whether `other` is an earlier main volume of the same series."""
        return any(
            name == theirs and 1 <= last < low and last % 1 == 0
            for name, low, _ in self.series[:1]
            for theirs, _, last in other.series
        )

    def contradicts(self, other: "Title") -> bool:
        """Whether one series numbers them differently."""
        mine, theirs = ({name: volumes for name, *volumes in each.series} for each in (self, other))
        return any(mine[name] != theirs[name] for name in mine.keys() & theirs.keys())
