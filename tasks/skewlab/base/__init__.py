"""What every layer uses: errors, typed parameters, safe writes and worker processes."""

import os

# Set before any layer imports TensorFlow: quiet logs, and oneDNN's kernels on every x86 processor.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"
