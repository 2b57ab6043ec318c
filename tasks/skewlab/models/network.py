"""Training on Keras, for every network: the losses, early stopping, and checkpoints to resume from."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import joblib
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import special

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing
from skewlab.base.fingerprint import code_fingerprint
from skewlab.base.networks import tensorflow
from skewlab.base.processes import own_cores
from skewlab.base.processes import progress as shown
from skewlab.models.base import Configured
from skewlab.strategies.base import Predictor, TrainingSet

WORTH_SAVING = {False: 5.0, True: 30.0}  # seconds of training, by whether the network is large
NAN_LOSS = "the loss became NaN; lower `learning_rate`"


@dataclass
class Progress:
    """All that training needs to go on after a step."""

    epoch: int = 0
    step: int = 0
    waited: int = 0
    lowest: float = np.inf
    best: list[np.ndarray] = field(default_factory=list)
    variables: list[np.ndarray] = field(
        default_factory=list
    )  # the network's, its dropout's and the optimizer's


class Network(Configured):
    """A new network writes `shape`, `build` and `tensor`."""

    min_steps: ClassVar[int] = 1  # an epoch goes over a small training set until it has taken this many
    is_large: ClassVar[bool] = False  # if so, a fit that runs alone uses every core
    learning_rate: PositiveFloat = 0.001
    weight_decay: float = Field(0.0, ge=0)
    batch_size: PositiveInt = 64
    epochs: PositiveInt = 20  # at most
    patience: PositiveInt | None = 2  # without it, every epoch is run, and no row is held back

    @property
    def stops_early(self) -> bool:
        return self.patience is not None

    def shape(self, data: TrainingSet) -> Any:
        """What `build` needs to know of the data. Raises `NotApplicable` for the wrong kind of features."""
        raise NotImplementedError

    def build(self, shape: Any, classes: int, fresh: bool) -> Any:
        """A Keras model that gives logits. Unless `fresh`, its saved weights are about to be replaced."""
        raise NotImplementedError

    def initialise(self, network: Any, data: TrainingSet) -> None:
        """Set starting weights that come from the data."""

    def saved_weights(self, network: Any) -> list[Any]:
        """All but those that `build` loads again."""
        return list(network.weights)

    def tensor(self, X: Any, random: np.random.Generator | None) -> Any:
        """A batch of rows as the network's input. `random` is given in training, for augmentation."""
        raise NotImplementedError

    def batches(self, data: TrainingSet, random: np.random.Generator) -> Iterator[np.ndarray]:
        size = min(self.batch_size, len(data.y))
        passes = -(-self.min_steps * size // len(data.y))
        order = np.concatenate([random.permutation(len(data.y)) for _ in range(passes)])
        yield from order[: len(order) // size * size].reshape(-1, size)

    def scoring_batches(self, X: Any) -> list[np.ndarray]:
        return np.split(np.arange(X.shape[0]), range(self.batch_size, X.shape[0], self.batch_size))

    def predictor(self, trained: "Trained") -> Predictor:
        return trained

    def optimizer(self, steps: int) -> Any:
        """`steps` is the most that training will take."""
        import keras

        return keras.optimizers.AdamW(self.learning_rate, self.weight_decay)

    def start_tensorflow(self) -> Any:
        # Fits run side by side, one to a core.
        return tensorflow(own_cores() if self.is_large else 1)

    def fit(self, data: TrainingSet) -> Predictor:
        shape, classes, checkpoint = self.shape(data), len(data.classes), self._checkpoint(data)
        progress: Progress = joblib.load(checkpoint) if checkpoint and checkpoint.exists() else Progress()
        trained = Trained(self, shape, classes, progress.best)
        if not self._finished(progress):
            saved = started = time.monotonic()
            for variables in self._steps(data, trained, progress):
                now, finished = time.monotonic(), self._finished(progress)
                if checkpoint and now - (started if finished else saved) > WORTH_SAVING[self.is_large]:
                    progress.variables = [] if finished else [variable.numpy() for variable in variables]
                    with replacing(checkpoint) as temporary:
                        joblib.dump(progress, temporary)
                    saved = time.monotonic()
        return self.predictor(trained)

    def _steps(self, data: TrainingSet, trained: "Trained", progress: Progress) -> Iterator[list[Any]]:
        """Train, from where `progress` stands. After each step, yields the variables that a checkpoint needs."""
        tf = self.start_tensorflow()
        import keras

        tf.config.experimental.enable_op_determinism()
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(data.seed)  # Python's generator too, from which Keras seeds its layers
        network = self.build(trained.shape, trained.classes, fresh=True)
        self.initialise(network, data)
        optimizer = self.optimizer(self.epochs * -(-len(data.y) // self.batch_size))
        optimizer.build(network.trainable_variables)
        kept, weights = self.saved_weights(network), {id(weight) for weight in network.weights}
        seeds = [variable for variable in network.variables if id(variable) not in weights]
        _assign(variables := [*kept, *seeds, *optimizer.variables], progress.variables)
        # With a gamma of zero, the focal loss is cross-entropy.
        focal = keras.losses.CategoricalFocalCrossentropy(alpha=1.0, gamma=data.focus, from_logits=True)

        @tf.function(autograph=False, reduce_retracing=True)
        def step(X: Any, y: Any, weights: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = focal(tf.one_hot(y, trained.classes), network(X, training=True), weights)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))
            return loss

        emphasis = (
            np.ones(len(data.y), np.float32) if data.weights is None else data.weights.astype(np.float32)
        )
        trained.logits = _compiled(network)
        while not self._finished(progress):
            batches = list(self.batches(data, np.random.default_rng([data.seed, progress.epoch])))
            left = batches[progress.step :]
            what = f"Epoch {progress.epoch + 1} of {self.epochs}"
            for batch in shown(left, len(left), what) if self.is_large else left:
                random = np.random.default_rng([data.seed, progress.epoch, progress.step])
                if not np.isfinite(step(self.tensor(data.X[batch], random), data.y[batch], emphasis[batch])):
                    raise SkewlabError(NAN_LOSS)
                progress.step += 1
                yield variables
            trained.weights = [weight.numpy() for weight in kept]
            if np.isnan(watched := _watched_loss(self.predictor(trained), data) if data.watch else -np.inf):
                raise SkewlabError(NAN_LOSS)
            progress.epoch, progress.step, progress.waited = progress.epoch + 1, 0, progress.waited + 1
            if watched <= progress.lowest:
                progress.best, progress.lowest, progress.waited = trained.weights, watched, 0
        _assign(kept, progress.best)
        trained.weights = progress.best
        yield []

    def _finished(self, progress: Progress) -> bool:
        return progress.epoch == self.epochs or progress.waited == self.patience

    def _checkpoint(self, data: TrainingSet) -> Path | None:
        if data.cache is None:
            return None
        watch = data.watch and (data.watch.X, data.watch.y)
        code = code_fingerprint("models/*.py", "features/*.py")
        about = data.about if isinstance(data.about, np.ndarray) else repr(data.about)
        inputs = (repr(self), code, data.X, data.y, data.weights, data.focus, data.seed, watch, about)
        return data.cache / "checkpoints" / f"{joblib.hash(inputs)}.joblib"


def _assign(variables: list[Any], values: list[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=bool(values)):
        variable.assign(value)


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
            self.settings.start_tensorflow()
            network = self.settings.build(self.shape, self.classes, fresh=False)
            _assign(self.settings.saved_weights(network), self.weights)
            self.logits = _compiled(network)
        logits = np.empty((X.shape[0], self.classes), np.float32)
        for batch in self.settings.scoring_batches(X):
            logits[batch] = self.logits(self.settings.tensor(X[batch], None))
        return np.asarray(special.softmax(logits, axis=1))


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
