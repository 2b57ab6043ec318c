"""A text's content words, and which of them are negated."""

from typing import Literal, NamedTuple

from skewlab.data.words import Token

Language = Literal["words", "kiwi"]

# Kiwi's tags for nouns, verbs, adjectives, roots, adverbs, interjections, foreign words and symbols.
CONTENT = ("NNG", "NNP", "VV", "VA", "VX", "VCN", "XR", "MAG", "IC", "SL", "SW", "W_EMOJI")
LIKE = "스럽"  # kept, since 공포스럽다 is a feeling and 공포 a genre
BEFORE = {"안", "못"}
AFTER = {"않", "없", "아니", "말", "못하"}
BETWEEN = {
    "전혀",
    "별로",
    "하나",
    "조금",
    "그닥",
    "그다지",
    "딱히",
    "절대",
    LIKE,
    "하",
    "되",
    "느끼",
    "나",
    "있",
}
ENGLISH = {"not", "no", "never", "t", "hardly", "without", "nothing", "dont", "didnt", "isnt", "wasnt"}
ENGLISH_REACH = 3


class Term(NamedTuple):
    form: str
    negated: bool
    start: int
    end: int


def terms(tokens: list[Token], language: Language) -> list[Term]:
    if language == "kiwi":
        tokens = [token for token in tokens if token.tag.startswith(CONTENT) or token.form == LIKE]
    forms = [token.form for token in tokens]
    negated = _korean if language == "kiwi" else _english
    return [
        Term(token.form, negated(forms, at, token.tag), token.start, token.end)
        for at, token in enumerate(tokens)
    ]


def _korean(forms: list[str], at: int, tag: str) -> bool:
    """안 슬프다, 슬프지 않다, 행복하지 못하다, 감동이 전혀 없다, 눈물도 안 난다."""
    if at and forms[at - 1] in BEFORE and not tag.startswith("N"):
        return True
    following = at + 1
    while following < min(len(forms), at + 3) and forms[following] in BETWEEN:
        following += 1
    ahead = forms[following : following + 2]
    if not ahead:
        return False
    # After a verb, 안 belongs to the next verb, as in 무서워서 안 봤다.
    return ahead[0] in AFTER or ahead == ["못", "하"] or (ahead[0] == "안" and tag.startswith("N"))


def _english(forms: list[str], at: int, tag: str) -> bool:
    for form in reversed(forms[max(at - ENGLISH_REACH, 0) : at]):
        if form in ENGLISH:
            return True
        if form == "but" or not form.isalnum():
            break
    return False


def pack(text: list[Term]) -> str:
    """A text's terms as one string, with ¬ before the negated: a corpus of tuples would take gigabytes."""
    return " ".join(
        "¬" * term.negated + (term.form.replace(" ", "_").replace("¬", "") or "_") for term in text
    )
