"""Public data sets: from `SKEWLAB_MIRROR` if it has them, and otherwise downloaded once."""

import os
from pathlib import Path

import pooch
import requests

from skewlab.base import outside
from skewlab.base.errors import SkewlabError


def mirrored(name: str) -> Path | None:
    """`name` is `<data set>/<file>`."""
    outside.watch("mirror", name)
    mirror = os.environ.get("SKEWLAB_MIRROR")
    if mirror and not Path(mirror).is_dir():
        raise SkewlabError(
            f"SKEWLAB_MIRROR is {mirror}, which is not a folder. Give its full path, or unset it."
        )
    return path if mirror and (path := Path(mirror, name)).exists() else None


def fetch(name: str, url: str, cache: Path) -> Path:
    if path := mirrored(name):
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, None, name, cache / "downloads"))
    except requests.RequestException as error:
        raise SkewlabError(
            f"Could not download {url} ({type(error).__name__}). Check the network, "
            f"or save it as DIR/{name} and set SKEWLAB_MIRROR=DIR."
        ) from None
