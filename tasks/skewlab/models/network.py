"""Training on Keras, for every network: the losses, early stopping, and checkpoints to resume from."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import special

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing
from skewlab.base.fingerprint import code_fingerprint
from skewlab.base.networks import tensorflow
from skewlab.base.settings import Settings
from skewlab.models.base import Model
from skewlab.strategies.base import Predictor, TrainingSet

WORTH_SAVING = 5.0  # seconds of training


@dataclass
class Progress:
    """All that training needs to go on after an epoch."""

    epoch: int = 0
    waited: int = 0
    lowest: float = np.inf
    best: list[np.ndarray] = field(default_factory=list)
    variables: list[np.ndarray] = field(default_factory=list)  # the network's, then the optimizer's


class Network(Settings, Model):
    """A new network writes `build` and `tensor`."""

    stops_early: ClassVar[bool] = True
    min_steps: ClassVar[int] = 1  # an epoch goes over a small training set until it has taken this many
    learning_rate: PositiveFloat = 0.001
    weight_decay: float = Field(0.0, ge=0)
    batch_size: PositiveInt = 64
    epochs: PositiveInt = 20  # at most
    patience: PositiveInt = 2

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        return cls.parse(options, "the model's options")

    def shape(self, data: TrainingSet) -> Any:
        """What `build` needs to know of the data. Raises `NotApplicable` for the wrong kind of features."""
        raise NotImplementedError

    def build(self, shape: Any, classes: int, fresh: bool) -> Any:
        """A Keras model that gives logits. Unless `fresh`, its weights are about to be replaced."""
        raise NotImplementedError

    def tensor(self, X: Any, random: np.random.Generator | None) -> Any:
        """A batch of rows as the network's input. `random` is given in training, for augmentation."""
        raise NotImplementedError

    def batches(self, data: TrainingSet, random: np.random.Generator) -> Iterator[np.ndarray]:
        size = min(self.batch_size, len(data.y))
        passes = -(-self.min_steps * size // len(data.y))
        order = np.concatenate([random.permutation(len(data.y)) for _ in range(passes)])
        yield from order[: len(order) // size * size].reshape(-1, size)

    def predictor(self, trained: "Trained") -> Predictor:
        return trained

    def optimizer(self) -> Any:
        import keras

        return keras.optimizers.AdamW(self.learning_rate, self.weight_decay)

    def fit(self, data: TrainingSet) -> Predictor:
        shape, classes = self.shape(data), len(data.classes)
        tf = tensorflow(threads=1)  # fits run side by side, one to a core
        import keras

        tf.config.experimental.enable_op_determinism()
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(data.seed)  # Python's generator too, from which Keras seeds its layers
        network, optimizer = self.build(shape, classes, fresh=True), self.optimizer()
        optimizer.build(network.trainable_variables)
        variables = [*network.variables, *optimizer.variables]
        # With a gamma of zero, the focal loss is cross-entropy.
        focal = keras.losses.CategoricalFocalCrossentropy(alpha=1.0, gamma=data.focus, from_logits=True)

        @tf.function(autograph=False, reduce_retracing=True)
        def step(X: Any, y: Any, weights: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = focal(tf.one_hot(y, classes), network(X, training=True), weights)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))
            return loss

        checkpoint = self._checkpoint(data)
        progress: Progress = joblib.load(checkpoint) if checkpoint and checkpoint.exists() else Progress()
        for variable, value in zip(variables, progress.variables, strict=False):
            variable.assign(value)
        weights = (
            np.ones(len(data.y), np.float32) if data.weights is None else data.weights.astype(np.float32)
        )
        trained, saved = Trained(self, shape, classes, [], _compiled(network)), time.monotonic()
        while not self._finished(progress):
            random = np.random.default_rng([data.seed, progress.epoch])
            for batch in self.batches(data, random):
                loss = step(self.tensor(data.X[batch], random), data.y[batch], weights[batch])
            trained.weights = network.get_weights()
            watched = _watched_loss(self.predictor(trained), data) if data.watch else -np.inf
            if np.isnan(watched) or not np.isfinite(loss):
                raise SkewlabError("the loss became NaN; lower `learning_rate`")
            progress.epoch, progress.waited = progress.epoch + 1, progress.waited + 1
            if watched <= progress.lowest:
                progress.best, progress.lowest, progress.waited = trained.weights, watched, 0
            finished = self._finished(progress)
            if checkpoint and (time.monotonic() - saved > WORTH_SAVING or (finished and checkpoint.exists())):
                progress.variables = [] if finished else [variable.numpy() for variable in variables]
                with replacing(checkpoint) as temporary:
                    joblib.dump(progress, temporary)
                saved = time.monotonic()
        network.set_weights(progress.best)
        trained.weights = progress.best
        return self.predictor(trained)

    def _finished(self, progress: Progress) -> bool:
        return progress.epoch == self.epochs or progress.waited == self.patience

    def _checkpoint(self, data: TrainingSet) -> Path | None:
        if data.cache is None:
            return None
        watch = data.watch and (data.watch.X, data.watch.y)
        code = code_fingerprint("models/*.py", "features/*.py")
        inputs = (repr(self), code, data.X, data.y, data.weights, data.focus, data.seed, watch)
        return data.cache / "checkpoints" / f"{joblib.hash(inputs)}.joblib"


@dataclass
class Trained:
    settings: Network
    shape: Any
    classes: int
    weights: list[np.ndarray]
    logits: Any = None  # the network itself, which is not saved, and is built again when needed

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"logits": None}

    def probabilities(self, X: Any) -> np.ndarray:
        if self.logits is None:
            tensorflow(threads=1)
            network = self.settings.build(self.shape, self.classes, fresh=False)
            network.set_weights(self.weights)
            self.logits = _compiled(network)
        size = self.settings.batch_size
        logits = [
            self.logits(self.settings.tensor(X[at : at + size], None)) for at in range(0, X.shape[0], size)
        ]
        return np.asarray(special.softmax(np.concatenate(logits), axis=1))


def _compiled(network: Any) -> Any:
    return tensorflow(threads=1).function(
        lambda X: network(X, training=False), autograph=False, reduce_retracing=True
    )


def _watched_loss(predictor: Predictor, data: TrainingSet) -> float:
    """The training loss on the held-back rows, with classes weighted as the strategy weights them."""
    assert data.watch is not None
    watch = data.watch
    emphasis = np.bincount(data.y, data.weights, len(data.classes)) / np.maximum(watch.counts, 1)
    right = np.clip(predictor.probabilities(watch.X)[np.arange(len(watch.y)), watch.y], 1e-7, 1)
    return float(np.average(-((1 - right) ** data.focus) * np.log(right), weights=emphasis[watch.y]))
