"""Adam that moves only the rows of an embedding that a batch has used. Import TensorFlow first."""

from typing import Any

import keras
import tensorflow as tf


class LazyAdam(keras.optimizers.Adam):
    """Keras's Adam passes over the whole table at each step, which costs as much as the rest of a small network."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if not isinstance(gradient, tf.IndexedSlices):
            super().update_step(gradient, variable, learning_rate)
            return
        rows, places = tf.unique(gradient.indices)
        summed = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, summed.dtype)
        moments = []
        for kept, decay, value in (
            (self._momentums[index].value, self.beta_1, summed),
            (self._velocities[index].value, self.beta_2, summed**2),
        ):
            moment = decay * tf.gather(kept, rows) + (1 - decay) * value
            kept.scatter_update(tf.IndexedSlices(moment, rows))
            moments.append(moment / (1 - decay**step))
        change = learning_rate * moments[0] / (tf.sqrt(moments[1]) + self.epsilon)
        variable.scatter_sub(tf.IndexedSlices(change, rows))
