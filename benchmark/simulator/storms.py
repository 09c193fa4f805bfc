"""Rain from storm cells that form along a line, drift, grow and decay. A caricature, not a weather model."""

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.grid import Grid

_TEXTURE_CELLS = 512


def rain_rates(grid: Grid, hours: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float32]:
    """In mm/h, as `(time, y, x)`."""
    height, width = grid.cell_km
    east = (np.arange(grid.nx) - grid.nx / 2) * width
    north = (grid.ny / 2 - np.arange(grid.ny)) * height
    heading, speed = np.radians(rng.uniform(-25, 55)), rng.uniform(25, 55)
    forward = np.array([np.cos(heading), np.sin(heading)])
    sideways = np.array([-forward[1], forward[0]])
    count = int(rng.integers(45, 80))
    across = rng.normal(0, 85, count)
    ahead = rng.normal(0, rng.uniform(10, 55), count) - across**2 / 450
    origins = np.outer(ahead, forward) + np.outer(across, sideways) - forward * speed * hours.mean()
    velocities = forward * speed + rng.normal(0, 4, (count, 2))
    lives = rng.uniform(1.5, 4.5, count)
    births = rng.uniform(hours[0] - lives, hours[-1])
    peaks, radii = rng.lognormal(np.log(28), 0.55, count), rng.uniform(3.5, 9, count)
    textures = _texture(rng), _texture(rng)

    def blobs(
        centres: NDArray[np.float64], sizes: NDArray[np.float64], rates: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        rows = np.exp(-0.5 * ((north[:, None] - centres[:, 1]) / sizes) ** 2)
        columns = np.exp(-0.5 * ((east[:, None] - centres[:, 0]) / sizes) ** 2)
        return np.asarray(np.einsum("yc,xc->yx", rows * rates, columns))

    frames = np.empty((hours.size, *grid.shape), np.float32)
    for step, hour in enumerate(hours):
        age = np.clip((hour - births) / lives, 0, 1)
        vigour, centres = np.sin(np.pi * age), origins + velocities * hour
        rain = blobs(centres, radii * (0.6 + 0.7 * age), peaks * vigour**2)
        rain += blobs(centres - 18 * forward, radii * (2 + 2 * age), 1.6 * vigour * age)
        # Small-scale detail travels with the storms and slowly turns into other detail.
        shift = (round(-forward[1] * speed * hour / height), round(forward[0] * speed * hour / width))
        detail = np.roll(np.cos(hour * 0.7) * textures[0] + np.sin(hour * 0.7) * textures[1], shift, (0, 1))
        rain *= np.exp(0.5 * detail[: grid.ny, : grid.nx] - 0.125)
        frames[step] = np.where(rain < 0.15, 0, np.minimum(rain, 200).round(1))
    return frames


def _texture(rng: np.random.Generator) -> NDArray[np.float64]:
    noise = rng.standard_normal((_TEXTURE_CELLS, _TEXTURE_CELLS))
    smooth = sum(cv2.GaussianBlur(noise, (0, 0), sigma) * sigma for sigma in (1.2, 3, 7))
    return np.asarray(smooth / np.std(smooth))
