"""The word list: seeds, their neighbours in a Word2Vec space, and the user's additions and removals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skewlab.base.errors import SkewlabError
from skewlab.base.params import Labelling
from skewlab.data.words import tokens
from skewlab.labelling.terms import BEFORE, pack, terms

NEUTRAL, TIE = "no listed word", "tie"
MIN_COUNT = 30  # a rarer word's vector is mostly noise
MARGIN = 0.1  # a neighbour must be this much nearer to its class than to any other


@dataclass(frozen=True)
class Entry:
    label: str
    phrase: tuple[str, ...]
    source: str  # seed, added or word2vec
    similarity: float | None = None


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._starting: dict[str, list[Entry]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda entry: -len(entry.phrase)):
            self._starting[entry.phrase[0]].append(entry)

    def matches(self, packed: str) -> Iterator[tuple[Entry, int, bool]]:
        """Each entry in a text, the term at which it starts, and whether it is negated."""
        marked = packed.split()
        forms = [term.removeprefix("¬") for term in marked]
        for at, form in enumerate(forms):
            for entry in self._starting.get(form, ()):
                span = slice(at, at + len(entry.phrase))
                if tuple(forms[span]) == entry.phrase:
                    yield entry, at, marked[span] != forms[span] and not BEFORE & set(entry.phrase)
                    break

    def label(self, packed: str) -> str:
        """The class with the most words in a text. A negated word does not vote."""
        votes = Counter(entry.label for entry, _, negated in self.matches(packed) if not negated).most_common(
            2
        )
        if not votes:
            return NEUTRAL
        return TIE if len(votes) > 1 and votes[0][1] == votes[1][1] else votes[0][0]

    def hide(self, texts: Sequence[str], settings: Labelling) -> list[str]:
        """The texts without their listed words. An ending goes with its word, since 퍼요 would give 슬퍼요 away."""
        hidden = []
        for text, analysed in zip(texts, tokens(texts, settings.tokenizer), strict=True):
            found, letters = terms(analysed, settings.tokenizer), list(text)
            for entry, at, _ in self.matches(pack(found)):
                last = at + len(entry.phrase) - 1
                next_term = found[last + 1].start if last + 1 < len(found) else len(text)
                stop = max(found[last].end, min(next_term, f"{text} ".index(" ", found[last].end)))
                letters[found[at].start : stop] = " " * len(letters[found[at].start : stop])
            hidden.append(" ".join("".join(letters).split()))
        return hidden


def word_vectors(packed: Sequence[str], size: int, seed: int) -> Any:
    """One worker, since several do not repeat."""
    from gensim.models import Word2Vec

    class Sentences:
        def __iter__(self) -> Iterator[list[str]]:
            return (text.split() for text in packed)

    model = Word2Vec(vector_size=size, min_count=5, workers=1, seed=seed)
    model.build_vocab(Sentences())
    if len(model.wv):
        model.train(Sentences(), total_examples=model.corpus_count, epochs=model.epochs)
    return model.wv


def build_lexicon(settings: Labelling, vectors: Any, packed: Sequence[str] = ()) -> Lexicon:
    """`packed` are the training texts, from which `vectors` were learnt."""

    def phrase(written: str) -> tuple[str, ...]:
        (analysed,) = tokens([written], settings.tokenizer)
        if not (forms := pack(terms(analysed, settings.tokenizer)).replace("¬", "").split()):
            raise SkewlabError(
                f"The listed word {written!r} has no content word. Remove it, or write it in full."
            )
        return tuple(forms)

    # `lexicon.csv` shows stems, which a tokenizer may read differently on their own.
    removed = {form for word in settings.remove for form in (tuple(word.split()), phrase(word))}
    entries: dict[tuple[str, ...], Entry] = {}
    for source, listed in (("seed", settings.seeds), ("added", settings.add)):
        for label, word in ((label, word) for label, words in listed.items() for word in words):
            entry = entries.setdefault(phrase(word), Entry(label, phrase(word), source))
            if entry.label != label:
                raise SkewlabError(f"{word!r} is listed for both {entry.label} and {label}. Keep one.")
    seeds = [entry for entry in entries.values() if entry.source == "seed" and entry.phrase not in removed]
    for entry in _neighbours(seeds, vectors, packed, settings):
        entries.setdefault(entry.phrase, entry)
    order = list(settings.seeds | settings.add)
    kept = (entry for entry in entries.values() if entry.phrase not in removed)
    return Lexicon(sorted(kept, key=lambda entry: order.index(entry.label)))


def _neighbours(
    seeds: list[Entry], vectors: Any, packed: Sequence[str], settings: Labelling
) -> Iterator[Entry]:
    known: dict[str, list[str]] = defaultdict(list)
    for entry in seeds:
        if len(entry.phrase) == 1 and entry.phrase[0] in vectors:
            known[entry.label].append(entry.phrase[0])
    if len(known) < 2:
        return
    centres = np.stack([vectors.get_mean_vector(words, post_normalize=True) for words in known.values()])
    similarity = vectors.get_normed_vectors() @ centres.T
    runner_up = np.sort(similarity, axis=1)[:, -2]
    # Word2Vec puts all feelings near each other, so a neighbour must also occur beside its class's seeds.
    beside: dict[str, Counter[str]] = defaultdict(Counter)
    for text, label in zip(packed, map(Lexicon(seeds).label, packed), strict=True):
        if label not in (NEUTRAL, TIE):
            for word in set(text.split()):
                beside[word][label] += 1
    for column, label in enumerate(known):
        own = similarity[:, column]
        near = np.flatnonzero((own >= settings.min_similarity) & (own >= runner_up + MARGIN))
        fresh = [
            Entry(label, (word,), "word2vec", round(float(own[place]), 3))
            for place in near[np.argsort(-own[near], kind="stable")]
            if (word := vectors.index_to_key[place]) not in known[label]
            and not word.startswith("¬")
            and vectors.get_vecattr(word, "count") >= MIN_COUNT
            and beside[word][label] >= max(3, 0.6 * beside[word].total())
        ]
        yield from fresh[: settings.neighbours]
