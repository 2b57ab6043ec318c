"""Counting n-grams with array operations. In Python, cutting the strings is most of what TF-IDF costs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

# Hashing needs no shared vocabulary, so counting learns nothing and runs on all cores.
BITS = 23
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def count_words(texts: Sequence[list[str]], ngrams: tuple[int, int]) -> sparse.csr_matrix:
    symbols = pd.util.hash_array(np.array([word for text in texts for word in text], object))
    return _count(symbols, np.array([len(text) for text in texts]), ngrams)


def count_characters(texts: Sequence[str], ngrams: tuple[int, int]) -> sparse.csr_matrix:
    symbols = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    return _count(pd.util.hash_array(symbols), np.array([len(text) for text in texts]), ngrams)


def _count(symbols: np.ndarray, sizes: np.ndarray, ngrams: tuple[int, int]) -> sparse.csr_matrix:
    text = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes)
    rolling, entries = np.zeros(len(symbols), np.uint64), [np.empty(0, np.uint64)]
    for size in range(1, min(ngrams[1], len(symbols)) + 1):
        last = slice(size - 1, None)
        rolling = ((rolling ^ (rolling >> np.uint64(29)))[: len(symbols) - size + 1] + symbols[last]) * _MIXER
        if size >= ngrams[0]:
            within_one_text = text[: len(rolling)] == text[last]
            entries.append((text[last] << np.uint64(BITS) | rolling >> np.uint64(64 - BITS))[within_one_text])
    found, counts = np.unique(np.concatenate(entries), return_counts=True)
    starts = np.searchsorted(found >> np.uint64(BITS), np.arange(len(sizes) + 1, dtype=np.uint64))
    columns = (found & np.uint64(2**BITS - 1)).astype(np.int32)
    # A byte a count: its logarithm is taken later, so more would change little.
    return sparse.csr_matrix(
        (np.minimum(counts, 255).astype(np.uint8), columns, starts), (len(sizes), 2**BITS)
    )
