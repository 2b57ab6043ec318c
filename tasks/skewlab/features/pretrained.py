"""What frozen networks share: files from the model hub, a cache of their outputs, and a scale."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from diskcache import Cache
from numpy._core._multiarray_umath import __cpu_features__

from skewlab.base.errors import SkewlabError
from skewlab.base.networks import tensorflow
from skewlab.base.processes import cores
from skewlab.features.base import Extractor, Learner

# Where the processor has bfloat16 units they double the speed, and move a vector by under 1%.
BFLOAT16 = bool(__cpu_features__.get("AVX512BF16"))


class Pretrained(Extractor):
    files: ClassVar[tuple[str, ...]] = ("config.json", "model.safetensors")
    model: str  # a name on the Hugging Face hub, or a folder with the same files
    revision: str = "main"

    def folder(self) -> Path:
        if Path(self.model).is_dir():
            return Path(self.model).resolve()
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            for name in self.files:
                path = try_to_load_from_cache(self.model, name, revision=self.revision)
                if not isinstance(path, str):
                    path = hf_hub_download(self.model, name, revision=self.revision)
        except Exception as error:  # the hub client passes on its HTTP library's errors too
            raise SkewlabError(
                f"could not download {self.model} ({type(error).__name__}); "
                "check the name and the network, or give a folder as `options.model`"
            ) from None
        return Path(path).parent

    def pinned(self) -> Self:
        folder = self.folder()
        if not Path(self.model).is_dir():
            return self.model_copy(update={"revision": folder.name})
        with (folder / "model.safetensors").open("rb") as weights:
            return self.model_copy(update={"revision": hashlib.file_digest(weights, "sha256").hexdigest()})

    def backbone(self, **options: Any) -> Any:
        tensorflow(cores())
        import keras_hub

        return keras_hub.models.Backbone.from_preset(str(self.folder()), **options)

    def cached(
        self,
        keys: Sequence[str],
        embed: Callable[[list[str]], Iterable[tuple[list[str], np.ndarray]]],
        cache: Path | None,
    ) -> np.ndarray:
        """A vector per key. `embed` gets the keys that the cache lacks, and yields them back in batches."""
        if cache is None:
            batches = embed(list(dict.fromkeys(keys)))
            vectors = {
                key: vector for batch, values in batches for key, vector in zip(batch, values, strict=True)
            }
            return np.stack([vectors[key] for key in keys]).astype(np.float32)
        with Cache(cache / "embeddings" / self._fingerprint(), eviction_policy="none") as store:
            if missing := [key for key in dict.fromkeys(keys) if key not in store]:
                for batch, values in embed(missing):
                    with store.transact():  # batch by batch, so that a killed run resumes
                        for key, vector in zip(batch, values, strict=True):
                            store[key] = vector.astype(np.float32).tobytes()
            return np.stack([np.frombuffer(store[key], np.float32) for key in keys])

    def _fingerprint(self) -> str:
        code = [Path(inspect.getfile(cls)).read_text("utf-8") for cls in (Pretrained, type(self))]
        libraries = [version(name) for name in ("tensorflow", "keras", "keras-hub", "tokenizers", "pillow")]
        return hashlib.sha256(repr((self, code, libraries, BFLOAT16)).encode()).hexdigest()[:20]

    def learner(self) -> Learner:
        return Centred()


class Centred(Learner):
    """Vectors centred on the training rows, with a mean length of one, like a row of TF-IDF."""

    def fit(self, values: np.ndarray) -> Self:
        self.centre = values.mean(axis=0)
        self.length = np.float32(np.sqrt(values.var(axis=0).sum()) or 1)
        return self

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((values - self.centre) / self.length)
