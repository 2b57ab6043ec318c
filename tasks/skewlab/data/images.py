"""Images as people have them, brought to one form and stored under the hash of their pixels."""

import hashlib
import io
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from scipy.fft import dctn

from skewlab.base.errors import SkewlabError
from skewlab.base.files import files_under
from skewlab.base.processes import run_all

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"]
MAX_PIXELS = 80_000_000
MAX_IMAGES = 300_000  # the search for near copies compares every pair
LONGEST_SIDE = 448  # twice what the backbones read
SKETCH = 16
CHUNK = 64


class BrokenImage(SkewlabError):
    pass


def open_image(path: Path | str) -> Image.Image:
    """Upright RGB, on white where it was transparent, and at most `LONGEST_SIDE` across."""
    enormous = SkewlabError(f"{path} has over {MAX_PIXELS // 10**6} million pixels. Shrink it, or remove it.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise enormous
            opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            image = image.convert("RGB")
    except Image.DecompressionBombError:
        raise enormous from None
    except (OSError, ValueError, SyntaxError) as error:
        problem = "is missing" if isinstance(error, FileNotFoundError) else "is not a whole image"
        raise BrokenImage(f"{path} {problem}. Replace it, or remove its row.") from None
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return image


def images_under(folder: Path) -> list[Path]:
    return files_under(folder, SUFFIXES)


def located(paths: pd.Series, folder: Path) -> pd.Series:
    """Paths as a table gives them, relative to its own `folder`."""
    return paths.str.strip().map(lambda path: str(folder / path.replace("\\", "/"))).astype("str")


def import_images(paths: pd.Series, folder: Path | None) -> pd.DataFrame:
    """Per path, the `image`'s name in `folder` and a `sketch` of it. Both are empty for a broken image."""

    def imported(path: str) -> tuple[str, bytes]:
        try:
            image = open_image(path)
        except BrokenImage:
            return "", b""
        name = hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()[:24] + ".jpg"
        if folder:
            image.save(encoded := io.BytesIO(), "JPEG", quality=95, subsampling=0, comment=b"")
            (folder / name).write_bytes(encoded.getvalue())
        return name, image.resize((SKETCH, SKETCH), Image.Resampling.BOX).tobytes()

    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    codes, distinct = pd.factorize(paths)
    chunks = [distinct[start : start + CHUNK].tolist() for start in range(0, len(distinct), CHUNK)]
    done = run_all(lambda chunk: [imported(path) for path in chunk], chunks, "Reading images")
    frame = pd.DataFrame([each for chunk in done for each in chunk], columns=["image", "sketch"])
    return frame.astype({"image": "str"}).iloc[codes].set_axis(paths.index)


def similar_sketches(sketches: list[bytes]) -> np.ndarray:
    """Pairs of positions that show one picture, resized, re-encoded or a little brighter.

    A perceptual hash finds candidates quickly, and the correlation of the colours confirms them.
    """
    pixels = np.frombuffer(b"".join(sketches), np.uint8).reshape(-1, SKETCH, SKETCH, 3)
    waves = dctn(pixels.mean(axis=3, dtype=np.float32), axes=(1, 2))[:, :8, :8].reshape(-1, 64)
    hashes = np.packbits(waves > np.median(waves, axis=1, keepdims=True), axis=1).view(np.uint64).ravel()
    colours = pixels.mean(axis=(1, 2), dtype=np.float32)
    shapes = (pixels - colours[:, None, None]).reshape(len(pixels), -1)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6
    pairs = []
    for row in range(1, len(hashes)):
        near = np.flatnonzero(np.bitwise_count(hashes[:row] ^ hashes[row]) <= 12)
        alike = (shapes[near] @ shapes[row] >= 0.98) & (abs(colours[near] - colours[row]).max(axis=1) < 40)
        pairs += [(other, row) for other in near[alike][:3].tolist()]
    return np.array(pairs, np.int64).reshape(-1, 2)
