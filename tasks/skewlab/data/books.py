"""The author's own paragraphs, out of a book in plain text such as Project Gutenberg's."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from skewlab.base.files import files_under
from skewlab.base.settings import Settings
from skewlab.data.prose import masked, plain_marks, sentences, uniform

_START = re.compile(
    r"(?im)^ ?\*{3} ?start of th(?:e|is) project gutenberg[^*]{0,300}\*{3}|^\*end\*? ?the small print.*"
)
_END = re.compile(r"(?im)^ ?(?:\*{3} ?)?end of (?:the |this )?project gutenberg")
_ASIDE = re.compile(
    r"(?is)[\[{] ?(?:illustration|picture|frontispiece|footnote|sidenote|transcriber|updater|note|image|page|pg)"
    r"[^\[\]{}]{0,4000}(?:\[[^\]]{0,40}\][^\[\]{}]{0,4000})?[\]}]|(?<=\S) ?[\[{](?:\d{1,4}[a-z]?|[a-z*]|)[\]}]"
)
# What producers write. The authors study's suite refuses rows in which any of this is left.
BOILERPLATE = (
    r"(?i)gutenberg|\be-?(?:text|book)s?\b|proofread|transcriber'?s note|https?://|www\.|all rights reserved"
    r"|^(?:produced|transcribed|scanned) (?:by|from)\b|\[illustration|^chapter (?:\d+|[ivxlc]+)\b[.:]?(?: |$)"
)
_PRODUCERS = re.compile(BOILERPLATE + r"|^[\[{(]\d{1,4}[a-z]?[\]})]|^copyright\b")
_PART = r"(?:chapter|chap\.|book|part|volume|stave|letter)\s+(?:the\s+)?"
_NUMBERED = re.compile(rf"(?i)^{_PART}(?:\d+|[ivxlc]+|\w+(?=[.:]|--|$))\b|^(?-i:\d+|[IVXLC]+)(?:[.:]|--|$)")
_FIRST = re.compile(rf"(?i)^{_PART}(?:1|i|one|first)\b|^(?:1|i|one)(?:[.:]|--|$)")
_APPARATUS = re.compile(
    r"(?i)^(?:the |an? )?(?:[\w']+ )?(?:preface|prefatory|foreword|forethought|introduction|introductory"
    r"|notes?|dedication|acknowledge?ments?|advertisements?)(?:[.:]|$| to | by | notes?\b)"
)
_BACK = re.compile(
    r"(?i)^(?:the end|finis|index|appendix|footnotes|notes|glossary|bibliography|transcriber)(?:\W|s?$)"
)
LONG = 10_000  # characters, past which an unnamed section before chapter one is the author's
ENOUGH = 1000  # characters of prose that tell a chapter from its entry in the contents
UNWRAPPED = 200  # characters of a line
FRONT, BACK = 0.2, 0.8  # shares of the book within which its front and back matter lie


@dataclass
class Section:
    start: float
    headings: list[str] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, self.paragraphs))

    @property
    def is_apparatus(self) -> bool:
        last = self.headings[-3:]
        named = [place for place, heading in enumerate(last) if _APPARATUS.match(heading)]
        if not named or any(map(_NUMBERED.match, last[named[-1] :])):
            return False
        # After a bare "Chapter I" it is that chapter's name, and after "I. Rain" it follows the contents.
        return not (named[-1] and _NUMBERED.fullmatch(last[named[-1] - 1].rstrip(".")))


class Cutting(Settings):
    """How a long text becomes rows. A saved model keeps these, and cuts new texts alike."""

    unit: Literal["sentence", "paragraph"] = "sentence"
    together: PositiveInt = 1  # units in a row
    min_words: PositiveInt = 5  # a shorter unit, such as "Yes.", could be anyone's
    mask_names: bool = False

    def cut(self, text: str) -> list[str]:
        units = paragraphs(text)
        if self.unit == "sentence":
            units = [sentence for paragraph in units for sentence in sentences(paragraph)]
        units = [unit for unit in units if unit.count(" ") >= self.min_words - 1]
        units = [unit for unit in units if not _PRODUCERS.search(unit)]
        if self.mask_names and units:
            units = masked(units)
        return [" ".join(units[at : at + self.together]) for at in range(0, len(units), self.together)]


def texts_under(folder: Path) -> list[Path]:
    return files_under(folder, {".txt"})


def paragraphs(text: str) -> list[str]:
    """Without licence, title pages, contents, prefaces, headings, verse, footnotes and what follows the end."""
    if start := _START.search(text, 0, max(len(text) // 2, 30_000)):
        text = text[start.end() :]
    if end := _END.search(text):
        text = text[: end.start()]
    sections = _sections(_ASIDE.sub("", plain_marks(text)))
    for place, section in enumerate(sections):
        if section.start > BACK and any(map(_BACK.match, section.headings)):
            del sections[place:]
            break
    body = [section for section in sections[_first_chapter(sections) :] if not section.is_apparatus]
    return [uniform(paragraph) for section in body for paragraph in section.paragraphs]


def _first_chapter(sections: list[Section]) -> int:
    front = [section for section in sections if section.start < FRONT]
    for place, section in enumerate(front):
        if section.size > LONG and not any(each.is_apparatus for each in front[: place + 1]):
            return place
        if any(map(_FIRST.match, section.headings[-4:])):
            size = section.size
            for later in sections[place + 1 : place + 20]:  # an epigraph's author is a heading too
                if any(_NUMBERED.match(each) or _APPARATUS.match(each) for each in later.headings):
                    break
                size += later.size
            if size >= ENOUGH:
                return place
    return next((place for place, section in enumerate(front) if section.size >= ENOUGH), 0)


def _sections(text: str) -> list[Section]:
    # A page break or a picture can leave a gap in mid-sentence.
    text = re.sub(r"(?<=[^\n]{45}[a-z,])[ \t]*\n\s*\n(?=[a-z])", "\n", text)
    blocks = re.split(r"\n(?:[ \t]*\n)+", text.strip("\n"))
    widths = sorted(len(line) for line in text.split("\n") if line.strip()) or [0]
    if (width := widths[len(widths) * 9 // 10]) > UNWRAPPED:  # a paragraph to a line
        blocks = text.split("\n")
    sections, read = [Section(0)], 0
    for block in blocks:
        read += len(block) + 2
        lines = [line for line in block.split("\n") if line.strip()]
        line = " ".join(block.split())
        if not any(map(str.isalnum, line)):
            continue
        if len(blocks) > 1 and (_is_heading(line) or (not sections[-1].paragraphs and _is_title(line))):
            if sections[-1].paragraphs:
                sections.append(Section(read / len(text)))
            sections[-1].headings.append(line)
        elif not (_PRODUCERS.search(line) or (len(blocks) > 1 and _is_laid_out(lines, width))):
            sections[-1].paragraphs.append(line)
    return sections


def _is_heading(line: str) -> bool:
    if len(line) > 150:
        return line.isupper()
    if _NUMBERED.match(line) or (len(line) < 40 and (_APPARATUS.match(line) or _BACK.fullmatch(line))):
        return True
    return (line.isupper() and line[0] not in "\"'") or line[-1].isalnum()


def _is_title(line: str) -> bool:
    """A chapter's name or summary, which may end as a sentence does."""
    words = re.findall(r"\b\w{4,}", line)
    return len(words) > 1 and sum(word[0].isupper() for word in words) > 0.75 * len(words)


def _is_laid_out(lines: list[str], width: int) -> bool:
    """Verse, a list, a table, or topics joined by dashes."""
    if len(lines) < 2:
        return False
    whole = " ".join(lines)
    return (
        max(len(line.strip()) for line in lines) < min(50, 0.8 * width)
        or (len(lines) > 2 and all(re.match(r"\s\W*[A-Z\d]|\d+\.", line) for line in lines))
        or (
            len(re.findall(r"-- ?[A-Z]", whole)) >= max(4, len(whole) / 60) and whole.lstrip()[0] not in "\"'"
        )
    )
