"""Frozen image features against plain Keras. Needs the covers, as in SKEWLAB_MIRROR.

python benchmarks/covers.py speed     # extraction, the first study's table, and 1% new images
python benchmarks/covers.py memory    # 30,000 synthetic images
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from timing import narrow, timed, workspace

from skewlab.base.networks import tensorflow
from skewlab.base.params import Params
from skewlab.base.processes import cores
from skewlab.base.settings import dump_yaml, read_yaml
from skewlab.features.backbones import image_network, pixels
from skewlab.stages.results import Results

TABLE = {
    "covers-resnet50": {
        "strategies": ["none", "undersample", "oversample", "smote", "focal", "two_stage+smote+focal"]
    },
    "covers-resnet50_normalised": {"strategies": ["none"]},
    "covers-vgg16": {"strategies": ["none", "oversample"]},
}
EPOCHS, FOLDS = 25, 5


def speed(root: Path) -> None:
    timed("skewlab", "add", "covers", cwd=root)
    narrow(root, TABLE)
    whole, memory = timed("skewlab", "run", cwd=root)

    results = Results(root, Params.read(root), "covers")
    rows, y = results.rows(["image"]), results.labels.y
    rows["image"] = f"{root}/" + rows["image"]
    extractor = results.input("features/covers-resnet50").reader.extractor
    tensorflow(cores())
    import keras

    network = image_network(extractor.folder(), extractor.size)
    network.predict(pixels(rows["image"][:32], extractor.size), verbose=0)
    extractor.extract(rows.head(8), None)
    started = time.perf_counter()
    images = pixels(rows["image"], extractor.size)
    theirs = network.predict(images, verbose=0)
    between = time.perf_counter()
    ours = extractor.extract(rows, None)
    rates = len(y) / (time.perf_counter() - between), len(y) / (between - started)
    print(
        f"ResNet-50: {rates[0]:.0f} images a second, Keras predict {rates[1]:.0f}: {rates[0] / rates[1]:.1f}x"
    )
    for name, X in (("ours", ours), ("Keras", theirs)):
        model = LogisticRegression(class_weight="balanced", solver="newton-cg")
        said = cross_val_predict(model, X, y, cv=PredefinedSplit(results.split.part))
        print(f"  macro-F1 on {name} vectors: {f1_score(y, said, average='macro'):.3f}")

    network.trainable = False
    classifier = keras.Sequential([network, keras.layers.Dense(3, "softmax")])
    classifier.compile("adam", "sparse_categorical_crossentropy")
    classifier.fit(images[:32], y[:32], verbose=0)
    train, started = results.split.part > 0, time.perf_counter()
    classifier.fit(images[train], y[train], verbose=0)
    epoch, cells = time.perf_counter() - started, sum(len(entry["strategies"]) for entry in TABLE.values())
    scaled = epoch * EPOCHS * cells * FOLDS
    print(
        f"{cells} cells: skewlab run {whole:.0f} s in {memory:.1f} GB. One epoch through the backbone: {epoch:.0f} s;"
    )
    print(
        f"  scaled to {EPOCHS} epochs and {FOLDS} folds, {scaled / whole:.0f}x; to one fold, {scaled / FOLDS / whole:.0f}x"
    )

    for path in rows["image"][: len(y) // 100]:
        Image.open(path).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(mirrored := root / Path(path).name)
        rows.loc[len(rows)] = str(mirrored)
    started = time.perf_counter()
    extractor.extract(rows, results.cache)
    print(f"With {len(rows) - len(y)} new images, extraction takes {time.perf_counter() - started:.1f} s")


def memory(root: Path) -> None:
    """ResNet-50 reads them at 64 pixels to save time. Its vectors, which fill the memory, are as long as ever."""
    generator, folder = np.random.default_rng(0), root.parent / "synthetic"
    for number in range(30_000):
        (label := folder / "aaaaaabbbc"[number % 10]).mkdir(parents=True, exist_ok=True)
        patches = generator.integers(0, 200, (8, 6, 3)) + 20 * (ord(label.name) - 97)
        Image.fromarray(patches.astype(np.uint8)).resize((100, 150)).save(label / f"{number}.jpg")
    options = ("--features", "resnet50", "--models", "logistic", "--strategies", "class_weight")
    added = timed("skewlab", "add", "many", "--data", folder, *options, cwd=root)
    params = read_yaml(root / "params.yaml")
    params["features"]["many-resnet50"]["options"] = {"size": 64}
    (root / "params.yaml").write_text(dump_yaml(params))
    ran = timed("skewlab", "run", cwd=root)
    print(
        "30,000 synthetic images: add {:.0f} s in {:.1f} GB, run {:.0f} s in {:.1f} GB".format(*added, *ran)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"speed": speed, "memory": memory}[sys.argv[1]](workspace(Path(temporary)))
