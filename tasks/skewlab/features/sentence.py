"""Text through a pretrained transformer: its token ids, or its frozen vectors pooled over the text."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar
from unittest.mock import patch

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse
from sklearn.preprocessing import normalize

from skewlab.base.errors import NotApplicable
from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores, progress
from skewlab.data.rows import Profile
from skewlab.features.base import Learner, role_column
from skewlab.features.pretrained import BFLOAT16, Pretrained

BATCH_TOKENS = 1024
PAD_TO = 4
MOST_TURNS = 12


class Transformer(Pretrained):
    files: ClassVar[tuple[str, ...]] = (*Pretrained.files, "tokenizer.json")
    code: ClassVar[tuple[str, ...]] = ("features/sentence.py",)
    column: str = "text"  # or one under `data.more_text`
    max_tokens: int = Field(128, ge=4, le=512)

    def columns(self, profile: Profile) -> list[str]:
        if self.column != "text" and self.column not in profile.inputs:
            raise NotApplicable(f"the study has no column {self.column!r} under `data.more_text`")
        return role_column(self.column, profile)


class Subwords(Transformer):
    """A pretrained tokenizer's ids, for the model that fine-tunes its network. Ids are raised by one, so 0 pads."""

    model: str = "google-bert/bert-base-uncased"
    max_tokens: int = Field(64, ge=4, le=512)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        ids, tokenizer = np.zeros((len(rows), self.max_tokens), np.int32), _tokenizer(self)
        for row, text in zip(ids, rows[self.column], strict=True):
            found = np.array(tokenizer.encode(text).ids)
            row[: len(found)] = found + 1
        return ids

    def learner(self) -> Learner:
        return NamesItsNetwork(self)


@dataclass
class NamesItsNetwork(Learner):
    settings: Subwords

    def about(self, encoded: np.ndarray, cache: Path | None) -> Subwords:
        return self.settings


class SentenceEncoder(Transformer):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    max_pool: bool = False  # the maximum over tokens, in place of their mean
    # If given, a text is turns, one to a line. Each is encoded alone, and counts this much of the next.
    fading: float | None = Field(None, gt=0, le=1)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        plain = self.model_copy(update={"column": "text", "fading": None})  # so that all share one cache
        embed, texts = partial(plain._embed, fill=cache is not None), rows[self.column].tolist()
        if self.fading is None:
            return plain.cached(texts, embed, cache)
        turns = [text.split("\n")[: -MOST_TURNS - 1 : -1] for text in texts]
        places, distinct = pd.factorize(pd.Series([turn for each in turns for turn in each]))
        weights = np.concatenate([self.fading ** np.arange(len(each), dtype=np.float32) for each in turns])
        mixing = sparse.csr_matrix((weights, places, np.cumsum([0, *map(len, turns)])))
        return np.asarray(normalize(mixing, "l1") @ plain.cached(distinct.tolist(), embed, cache))

    def _embed(self, texts: list[str], fill: bool) -> Iterator[tuple[list[str], np.ndarray]]:
        """With `fill`, a batch's shape follows from a text's own length alone, and so does its rounding.

        A table then does not depend on what the cache held. A single prediction is spared the empty rows.
        """
        tokenizer, network = _tokenizer(self), _pooled(self)
        by_width: dict[int, list[tuple[str, np.ndarray]]] = defaultdict(list)
        for text in texts:
            ids = np.array(tokenizer.encode(text).ids, np.int32)
            by_width[-(-len(ids) // PAD_TO) * PAD_TO].append((text, ids))
        batches = [
            (width, members[start : start + BATCH_TOKENS // width])
            for width, members in by_width.items()
            for start in range(0, len(members), BATCH_TOKENS // width)
        ]
        for width, members in progress(batches, len(batches), "Encoding texts"):
            tokens, mask = np.zeros((2, BATCH_TOKENS // width if fill else len(members), width), np.int32)
            for row, (_, ids) in enumerate(members):
                tokens[row, : len(ids)], mask[row, : len(ids)] = ids, 1
            yield [text for text, _ in members], network(tokens, mask).numpy()[: len(members)]


@cache
def _tokenizer(settings: Transformer) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(settings.folder() / "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=settings.max_tokens)
    return tokenizer.compile()


def transformer(folder: Path) -> Any:
    """TensorFlow must have been imported through `base.networks`."""
    from keras.initializers import TruncatedNormal, Zeros
    from keras_hub.models import Backbone

    # The file's weights replace the random ones, which for a large vocabulary take a third of the time to draw.
    with patch.object(TruncatedNormal, "__call__", Zeros.__call__):
        return Backbone.from_preset(str(folder), dtype="mixed_bfloat16" if BFLOAT16 else "float32")


def token_vectors(backbone: Any, tokens: Any, mask: Any) -> Any:
    from keras import ops

    inputs = {"token_ids": tokens, "padding_mask": mask, "segment_ids": ops.zeros_like(tokens)}
    output = backbone({name: inputs[name] for name in backbone.input})
    return ops.cast(output["sequence_output"] if isinstance(output, dict) else output, "float32")


@cache
def _pooled(encoder: SentenceEncoder) -> Callable[..., Any]:
    tf, backbone = tensorflow(cores()), transformer(encoder.folder())

    def pool(tokens: Any, mask: Any) -> Any:
        vectors, weights = token_vectors(backbone, tokens, mask), tf.cast(mask, tf.float32)[:, :, None]
        if encoder.max_pool:
            return tf.math.l2_normalize(tf.reduce_max(vectors - 1e4 * (1 - weights), axis=1), axis=1)
        return tf.math.l2_normalize(tf.reduce_sum(vectors * weights, axis=1), axis=1)

    pooled: Callable[..., Any] = tf.function(
        pool, input_signature=[tf.TensorSpec([None, None], tf.int32)] * 2
    )
    return pooled
