"""What frozen networks share: a cache of their outputs, and a scale."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from diskcache import Cache
from numpy._core._multiarray_umath import __cpu_features__

from skewlab.base.fingerprint import code_fingerprint
from skewlab.features.base import Extractor, Learner
from skewlab.features.hub import WEIGHTS, exact_revision, model_folder

# Where the processor has bfloat16 units they double the speed, and move a vector by under 1%.
BFLOAT16 = bool(__cpu_features__.get("AVX512BF16"))


class Pretrained(Extractor):
    files: ClassVar[tuple[str, ...]] = WEIGHTS
    code: ClassVar[tuple[str, ...]]  # the package's files on which the vectors depend
    model: str  # a name on the Hugging Face hub, or a folder with the same files
    revision: str = "main"

    def folder(self) -> Path:
        return model_folder(self.model, self.revision, self.files)

    def pinned(self) -> Self:
        return self.model_copy(update={"revision": exact_revision(self.model, self.folder())})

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
            row = np.dtype((np.float32, len(store[keys[0]]) // 4))
            return np.fromiter((np.frombuffer(store[key], np.float32) for key in keys), row, len(keys))

    def _fingerprint(self) -> str:
        code = code_fingerprint("features/pretrained.py", *self.code)
        return hashlib.sha256(repr((self, code, BFLOAT16)).encode()).hexdigest()[:20]

    def learner(self) -> Learner:
        return Centred()


class Centred(Learner):
    """Vectors centred on the training rows, with a mean length of one, like a row of TF-IDF."""

    def fit(self, values: np.ndarray) -> Self:
        self.centre = values.mean(axis=0)
        self.length = np.float32(np.sqrt(values.var(axis=0).sum()) or 1)
        return self

    def transform(self, values: np.ndarray) -> np.ndarray:
        centred: np.ndarray = values - self.centre
        centred /= self.length
        return centred
