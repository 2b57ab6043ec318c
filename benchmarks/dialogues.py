"""Encoding and a fine-tuning epoch on MSCTD's lines, against keras-hub's stock classifier padded to 64 tokens.

SKEWLAB_MIRROR=DIR python benchmarks/dialogues.py [MODEL [TRAINING_ROWS]]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skewlab.base.networks import tensorflow
from skewlab.base.params import Data
from skewlab.base.processes import cores
from skewlab.features import make_extractor
from skewlab.models import make_model
from skewlab.strategies.base import TrainingSet
from skewlab.studies import make_loader

RATE, BATCH, HELD = 2e-4, 32, 2500


def clocked(work: Callable[[], Any]) -> tuple[float, Any]:
    started, result = time.perf_counter(), work()
    return time.perf_counter() - started, result


def main(model: str = "sentence-transformers/all-MiniLM-L6-v2", count: str = "4000") -> None:
    tensorflow(cores())
    import keras
    import keras_hub

    data = Data(path="", loader="msctd")
    table = make_loader(data).load(Path(), data, Path(".skewlab/cache")).table
    table["y"] = pd.factorize(table["label"])[0]
    train, held = (
        table[table["split"] == side].sample(size, random_state=0)
        for side, size in (("train", int(count)), ("validation", HELD))
    )
    subwords = make_extractor("subwords", {"model": model})
    X, held_X = subwords.extract(train, None), subwords.extract(held, None)

    def padded(ids: np.ndarray) -> dict[str, np.ndarray]:
        inputs = {"token_ids": np.maximum(ids - 1, 0), "padding_mask": ids > 0, "segment_ids": 0 * ids}
        return {name: inputs[name] for name in stock.backbone.input}

    encoding, _ = clocked(lambda: make_extractor("sentence", {"model": model}).extract(held, None))
    options = {"epochs": 1, "learning_rate": RATE, "batch_size": BATCH, "tuned_layers": 99}
    training = TrainingSet(X, train["y"].to_numpy(), ["a", "b", "c"], 0, about=subwords)
    epoch, fitted = clocked(lambda: make_model("fine_tuned", options).fit(training))

    keras.utils.set_random_seed(0)
    loading, stock = clocked(
        lambda: keras_hub.models.TextClassifier.from_preset(
            str(subwords.folder()), num_classes=3, preprocessor=None
        )
    )
    stock.compile(keras.optimizers.Adam(RATE / 2))  # the mean of skewlab's schedule
    stock_epoch, _ = clocked(lambda: stock.fit(padded(X), training.y, batch_size=BATCH, verbose=0))
    stock_encoding, said = clocked(lambda: stock.predict(padded(held_X), batch_size=BATCH, verbose=0))
    for what, ours, theirs in (("encoding", encoding, stock_encoding), ("an epoch", epoch, stock_epoch)):
        print(
            f"{what}, with loading: {ours:.1f} s against {theirs + loading:.1f} s, {(theirs + loading) / ours:.1f}x"
        )
    right = [(each.argmax(axis=1) == held["y"]).mean() for each in (fitted.probabilities(held_X), said)]
    print("accuracy: {:.3f} against {:.3f}".format(*right))


if __name__ == "__main__":
    main(*sys.argv[1:])
