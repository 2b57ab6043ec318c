"""Kim's CNN on MR. `check` scores it by 10-fold cross-validation, and `speed` times an epoch against plain Keras.

SKEWLAB_MIRROR=DIR python benchmarks/authors.py check|speed
"""

import sys
import time

import numpy as np
import pandas as pd

from skewlab.base.networks import tensorflow
from skewlab.base.processes import run_all
from skewlab.data.downloads import mirrored
from skewlab.features import make_extractor
from skewlab.features.base import Block
from skewlab.models import make_model
from skewlab.training.fitting import Bench, Labels

EPOCHS = 3


def mr() -> tuple[Block, Labels, np.ndarray]:
    """The texts, their labels, and ten random folds, as in the paper."""
    sides = [mirrored(f"kim2014/rt-polarity.{end}").read_bytes().decode("latin-1") for end in ("neg", "pos")]
    texts = [side.strip("\n").split("\n") for side in sides]
    y, extractor = np.repeat([0, 1], [*map(len, texts)]), make_extractor("tokens", {"tokenizer": "marks"})
    block = Block(extractor.extract(pd.DataFrame({"text": texts[0] + texts[1]}), None), extractor.learner)
    ids = np.arange(len(y), dtype=np.uint64)
    return (
        block,
        Labels(ids, y, ids, ["negative", "positive"]),
        np.random.default_rng(0).permutation(len(y)) % 10,
    )


def check() -> None:
    block, labels, fold = mr()

    def accuracy(held: int) -> float:
        bench, rows = Bench([block], np.flatnonzero(fold != held), labels), np.flatnonzero(fold == held)
        fitted = make_model("kim_cnn", {"patience": 1}).fit(bench.training_set(0, True))
        return (fitted.probabilities(bench.encoded(rows)).argmax(axis=1) == labels.y[rows]).mean()

    scores = run_all(accuracy, range(10), "Folds")
    print(f"accuracy {np.mean(scores):.3f} (sd {np.std(scores):.3f} over folds); Kim reports 0.761")


def speed() -> None:
    """Both sides get one thread, as each of the fits that run side by side does."""
    tensorflow(1)
    import keras
    from keras import layers

    block, labels, fold = mr()
    bench, rows = Bench([block], np.flatnonzero(fold > 1), labels), np.flatnonzero(fold <= 1)
    data, held = bench.training_set(0, False), bench.encoded(rows)
    started = time.perf_counter()
    fitted = make_model("kim_cnn", {"epochs": EPOCHS, "patience": None}).fit(data)
    ours = time.perf_counter() - started, fitted.probabilities(held)

    longest, started = (data.X > 0).sum(axis=1).max(), time.perf_counter()
    ids = keras.Input((longest,), dtype="int32")
    vectors = layers.Embedding(int(data.X.max()) + 1, 300)(ids)
    pooled = [
        layers.GlobalMaxPooling1D()(layers.Conv1D(100, width, activation="relu")(vectors))
        for width in (3, 4, 5)
    ]
    head = layers.Dense(2, "softmax", kernel_constraint=keras.constraints.MaxNorm(3))
    plain = keras.Model(ids, head(layers.Dropout(0.5)(layers.Concatenate()(pooled))))
    plain.compile("adam", "sparse_categorical_crossentropy")
    plain.fit(data.X[:, :longest], data.y, batch_size=50, epochs=EPOCHS, verbose=0)
    theirs = time.perf_counter() - started, plain.predict(held[:, :longest], verbose=0)
    for name, (seconds, said) in {"skewlab": ours, f"Keras, padded to {longest}": theirs}.items():
        print(
            f"{name}: {seconds / EPOCHS:.1f} s an epoch, accuracy {(said.argmax(axis=1) == labels.y[rows]).mean():.3f}"
        )
    print(f"{theirs[0] / ours[0]:.1f}x")


if __name__ == "__main__":
    {"check": check, "speed": speed}[sys.argv[1]]()
