"""A frozen sentence encoder: the mean of a transformer's token vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores, progress
from skewlab.features.base import OfText
from skewlab.features.pretrained import BFLOAT16, Pretrained

BATCH_TOKENS = 1024
PAD_TO = 4


class SentenceEncoder(OfText, Pretrained):
    files: ClassVar[tuple[str, ...]] = (*Pretrained.files, "tokenizer.json")
    code: ClassVar[tuple[str, ...]] = ("features/sentence.py",)
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    max_tokens: int = Field(128, ge=4, le=512)

    def extract(self, rows: pd.DataFrame, cache: Path | None) -> np.ndarray:
        return self.cached(rows["text"].tolist(), partial(self._embed, fill=cache is not None), cache)

    def _embed(self, texts: list[str], fill: bool) -> Iterator[tuple[list[str], np.ndarray]]:
        """With `fill`, a batch's shape follows from a text's own length alone, and so does its rounding.

        A table then does not depend on what the cache held. A single prediction is spared the empty rows.
        """
        tokenizer, network = _loaded(self)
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
def _loaded(encoder: SentenceEncoder) -> tuple[Any, Callable[..., Any]]:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(encoder.folder() / "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=encoder.max_tokens)
    tf = tensorflow(cores())
    from keras_hub.models import Backbone

    backbone = Backbone.from_preset(str(encoder.folder()), dtype="mixed_bfloat16" if BFLOAT16 else "float32")

    def pool(tokens: Any, mask: Any) -> Any:
        inputs = {"token_ids": tokens, "padding_mask": mask, "segment_ids": tf.zeros_like(tokens)}
        output = backbone({name: inputs[name] for name in backbone.input})
        vectors = tf.cast(output["sequence_output"] if isinstance(output, dict) else output, tf.float32)
        weights = tf.cast(mask, tf.float32)[:, :, None]
        return tf.math.l2_normalize(tf.reduce_sum(vectors * weights, axis=1), axis=1)

    return tokenizer.compile(), tf.function(pool, input_signature=[tf.TensorSpec([None, None], tf.int32)] * 2)
