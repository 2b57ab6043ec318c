"""Pretrained weights from the Hugging Face hub, or from a folder with the same files."""

import os
from collections.abc import Sequence
from pathlib import Path

from skewlab.base import outside
from skewlab.base.errors import SkewlabError
from skewlab.base.files import sha256

WEIGHTS = ("config.json", "model.safetensors")


def model_folder(model: str, revision: str, files: Sequence[str] = WEIGHTS) -> Path:
    """Files that were downloaded before are used as they are, without asking the hub for newer ones."""
    if Path(model).is_dir():
        return Path(model).resolve()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for name in files:
            path = try_to_load_from_cache(model, name, revision=revision)
            if not isinstance(path, str):
                path = hf_hub_download(model, name, revision=revision)
    except Exception as error:  # the hub client passes on its HTTP library's errors too
        raise SkewlabError(
            f"could not download {model} ({type(error).__name__}); "
            "check the name and the network, or give a folder as `options.model`"
        ) from None
    return Path(path).parent


def exact_revision(model: str, folder: Path) -> str:
    """The hub's commit, or the hash of a folder's weights."""
    if not Path(model).is_dir():
        return folder.name
    outside.watch("path", folder)
    return sha256(folder / WEIGHTS[1])
