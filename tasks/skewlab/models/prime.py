"""PRIME augmentation (Modas and others, 2022): mixtures of random spectral, spatial and colour changes."""

import numpy as np
from scipy import ndimage

WIDTH, DEPTH = 3, 3  # chains that are mixed, and the most changes in a chain
WAVES = 6


def spectral(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random filter close to the identity."""
    kernel = random.normal(0, random.uniform(0, 0.3), (3, 3, 1))
    kernel[1, 1] += 1
    return np.asarray(ndimage.convolve(image, kernel - (kernel.sum() - 1) / 9, mode="nearest"))


def spatial(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A smooth warp that keeps the edges in place."""
    height, width = image.shape[:2]
    waves = np.arange(1, WAVES + 1)
    down, across = (np.sin(np.pi * np.outer(np.linspace(0, 1, size), waves)) for size in (height, width))
    strengths = random.normal(0, random.uniform(0, 0.025), (2, WAVES, WAVES)) / np.hypot.outer(waves, waves)
    shifts = down @ strengths @ across.T * np.array([height, width])[:, None, None]
    places = np.indices((height, width)) + shifts
    return np.dstack(
        [ndimage.map_coordinates(image[..., each], places, order=1, mode="nearest") for each in range(3)]
    )


def colour(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A smooth curve per channel that keeps black and white."""
    levels = np.linspace(0, 1, 256)
    bends = random.normal(0, random.uniform(0, 0.06), (WAVES, 3))
    curves = levels[:, None] + np.sin(np.pi * np.outer(levels, np.arange(1, WAVES + 1))) @ bends
    return np.asarray(255 * curves[np.clip(image, 0, 255).astype(int), np.arange(3)])


def prime(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For floats between 0 and 255."""
    shares = random.dirichlet(np.ones(WIDTH + 1))
    mixed = shares[0] * image
    for share in shares[1:]:
        changed = image
        for change in random.integers(3, size=random.integers(1, DEPTH + 1)):
            changed = (spectral, spatial, colour)[change](changed, random)
        mixed += share * np.clip(changed, 0, 255)
    return np.asarray(mixed, np.float32)
