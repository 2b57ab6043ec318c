"""Which rows are copies, or near copies, of each other. Links are pairs of row positions."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from skewlab.data.images import similar_sketches

SHINGLE = 5
BANDS, BAND_WIDTH = 12, 3  # finds 99.8% of the pairs that share three quarters of their shingles
_MIXERS = np.random.RandomState(0).randint(0, 2**31, BANDS * BAND_WIDTH).astype(np.uint32) * 2 + 1
NO_LINKS = np.empty((0, 2), np.int64)


def duplicate_links(rows: pd.DataFrame, table_columns: list[str], similarity: float) -> np.ndarray:
    links = [text_links(rows["text"], similarity)] if "text" in rows else []
    if "sketch" in rows:
        links.append(image_links(rows))
    if links:
        return np.concatenate(links)
    return NO_LINKS if repeats_by_chance(rows[table_columns]) else equal_links(rows["content"])


def components(count: int, links: np.ndarray) -> np.ndarray:
    """A number per row, shared by rows that are linked directly or through others."""
    graph = coo_array((np.ones(len(links), bool), (links[:, 0], links[:, 1])), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def equal_links(values: pd.Series | np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    """Each row paired with the first row of the same value."""
    positions = np.arange(len(values)) if among is None else np.flatnonzero(among)
    codes = pd.factorize(values if among is None else values[among])[0]
    first = positions[np.unique(codes, return_index=True)[1]][codes]
    return np.column_stack([first, positions])[first != positions]


def image_links(rows: pd.DataFrame) -> np.ndarray:
    exact = equal_links(rows["image"])
    distinct = np.setdiff1d(np.arange(len(rows)), exact[:, 1])
    return np.concatenate([exact, distinct[similar_sketches(rows["sketch"].iloc[distinct].tolist())]])


def repeats_by_chance(table: pd.DataFrame) -> bool:
    """Whether the columns are so coarse (sex, class, yes or no) that unrelated rows are often equal."""
    combinations = 1.0
    for _, column in table.items():
        combinations *= column.nunique(dropna=False)
        if combinations > 10 * len(table):
            return False
    # One fine column can have few combinations too, but then most of its values occur once.
    return bool(table.duplicated(keep=False).mean() > 0.5)


def plain_text(texts: pd.Series) -> pd.Series:
    """Lower-case words without punctuation, so that retyping does not hide a copy."""
    lowered = texts.astype("str").str.normalize("NFKC").str.lower()
    return lowered.str.replace(r"[^\p{L}\p{M}\p{N}]+", " ", regex=True).str.strip()


def is_substantial(plain: pd.Series) -> np.ndarray:
    """False for stock phrases such as "thank you", which different people write independently."""
    size = np.fromiter((len(text.encode()) for text in plain.tolist()), np.int64, len(plain))
    return np.asarray((size >= 24) | (plain.str.count(" ").to_numpy() >= 4))


def text_links(texts: pd.Series, similarity: float) -> np.ndarray:
    """Equal texts, and those whose 5-byte shingles have a Jaccard similarity of `similarity` or more."""
    plain = plain_text(texts)
    substantial = is_substantial(plain)
    exact = equal_links(plain, substantial)
    distinct = np.setdiff1d(np.flatnonzero(substantial), exact[:, 1])
    if similarity == 1 or len(distinct) < 2:
        return exact
    encoded = [text.encode() for text in plain.iloc[distinct].tolist()]
    signatures = np.concatenate([_signatures(batch) for batch in _batches(encoded)])

    @lru_cache(4096)
    def shingles(position: int) -> set[bytes]:
        text = encoded[position]
        return {text[start : start + SHINGLE] for start in range(len(text) - SHINGLE + 1)}

    near = [
        (a, b)
        for a, b in _candidates(signatures, similarity).tolist()
        if len(shingles(a) & shingles(b)) >= similarity * len(shingles(a) | shingles(b))
    ]
    return np.concatenate([exact, distinct[np.array(near, np.int64).reshape(-1, 2)]])


def _batches(texts: list[bytes]) -> Iterator[list[bytes]]:
    """Batches small enough for the processor's cache."""
    batch = np.cumsum([len(text) for text in texts]) // (1 << 17)
    edges = [0, *np.flatnonzero(np.diff(batch)) + 1, len(texts)]
    for start, stop in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        yield texts[start:stop]


def _signatures(texts: list[bytes]) -> np.ndarray:
    """MinHash: per text, its smallest shingle hash under each of several hash functions."""
    sizes = np.array([len(text) for text in texts])
    stream = np.frombuffer(b"".join(texts), np.uint8).astype(np.uint64)
    packed = np.zeros(len(stream) - SHINGLE + 1, np.uint64)
    for offset in range(SHINGLE):
        packed = (packed << np.uint64(8)) | stream[offset : offset + len(packed)]
    inside = np.ones(len(stream), bool)
    inside[(np.cumsum(sizes)[:, None] - np.arange(1, SHINGLE)).ravel()] = False
    hashes = pd.util.hash_array(packed[inside[: len(packed)]]).astype(np.uint32)
    starts = np.concatenate([[0], np.cumsum(sizes - SHINGLE + 1)[:-1]])
    return np.column_stack([np.minimum.reduceat(hashes * mixer, starts) for mixer in _MIXERS])


def _candidates(signatures: np.ndarray, similarity: float) -> np.ndarray:
    """Pairs that agree on a whole band. Within a bucket, rows meet a few neighbours, which keeps this linear."""
    found = [NO_LINKS]
    for band in np.split(signatures, BANDS, axis=1):
        key = np.asarray(pd.util.hash_pandas_object(pd.DataFrame(band), index=False))
        order = np.argsort(key, kind="stable")
        for step in (1, 2, 3):
            pairs = np.column_stack([order[:-step], order[step:]])
            pairs = pairs[key[pairs[:, 0]] == key[pairs[:, 1]]]
            agreement = (signatures[pairs[:, 0]] == signatures[pairs[:, 1]]).mean(axis=1)
            found.append(pairs[agreement >= similarity - 0.25])
    return np.unique(np.concatenate(found), axis=0)
