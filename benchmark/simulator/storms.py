"""One day's rain system: a drifting cascade of noise, cut into convective cells and a stratiform shield."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]

FIRST_HOUR, LAST_HOUR = 16.0, 24.0
"""All rain falls between these hours UTC."""
_MIDDLE = 21.0
_RESOLVED_KM = 30.0
_TEXTURE_CELLS, _TEXTURE_WAVE = 512, 10
# For each scale: wavelength in km, radians an hour at which it renews, and weight in cells and in the shield.
_SCALES = (
    (7.0, 4.5, 0.20, 0.10),
    (16.0, 2.4, 0.52, 0.20),
    (36.0, 1.2, 0.66, 0.36),
    (85.0, 0.6, 0.42, 0.58),
    (200.0, 0.3, 0.20, 0.58),
)


@dataclass(frozen=True)
class Storm:
    seed: int
    vigour: float
    """Of convection: 0 is none, 1 a severe outbreak."""
    shield: float
    """Of stratiform rain, likewise."""
    heading: float
    """Toward which it moves, in radians anticlockwise from east."""
    speed: float
    """In km/h."""
    width: float
    """Of the convective band, in km: narrow for a squall line, wide for scattered cells."""
    tilt: float
    """Of the band's normal against the heading. Near a right angle, cells train over one place."""
    offset: tuple[float, float]
    """East and north of the domain's centre at 21 UTC, in km."""
    onset: float = FIRST_HOUR
    growth_hours: float = 1.5
    """It starts at this hour UTC, and takes this long to reach full strength."""
    blind_seed: int | None = None
    """If set, the scales that no model resolves are drawn anew from it."""

    @property
    def velocity(self) -> tuple[float, float]:
        return (self.speed * float(np.cos(self.heading)), self.speed * float(np.sin(self.heading)))

    def rates(self, east: NDArray[Any], north: NDArray[Any], hours: NDArray[Any]) -> tuple[Field, Field]:
        """Convective and stratiform rain in mm/h at points given in km, each as (time, point)."""
        if self.vigour <= 0 and self.shield <= 0:
            dry = np.zeros((len(hours), len(east)), np.float32)
            return dry, dry
        rng = np.random.default_rng(self.seed)
        age = np.asarray(hours - _MIDDLE, np.float32)[:, None]
        x = np.asarray(east - self.offset[0], np.float32) - self.velocity[0] * age
        y = np.asarray(north - self.offset[1], np.float32) - self.velocity[1] * age
        cells, sheet, broad = _cascade(x, y, age, rng, self.blind_seed)

        cos, sin = float(np.cos(self.heading + self.tilt)), float(np.sin(self.heading + self.tilt))
        along = y * cos - x * sin
        ahead = x * cos + y * sin + along**2 / rng.uniform(350, 1200) + 14 * broad
        length = np.exp(-((along / rng.uniform(130, 260)) ** 2))
        growing, fading = (hours - self.onset) / self.growth_hours, (LAST_HOUR - hours) / 1.5
        life = np.clip(np.minimum(growing, fading), 0, 1).astype(np.float32)[:, None]
        trend = 1 + np.clip(rng.normal(0, 0.07), -0.15, 0.15).item() * age

        band = np.exp(-0.5 * (ahead / self.width) ** 2) * length
        lift = (
            (2.4 + 1.3 * self.vigour * trend)
            * (band * (26 / self.width) ** 0.2)
            * life
            * min(1.0, 4 * self.vigour)
        )
        excess = np.maximum(cells + lift - 3.2, 0)
        convective = np.minimum(self.vigour * 22 + 8, 30) * excess**1.7 * life * (self.vigour > 0)
        trailing = np.exp(-0.5 * ((ahead + 30) / (55 + 0.6 * self.width)) ** 2) * np.sqrt(length)
        wetness = np.maximum(0.62 * sheet + 2.9 * self.shield**0.5 * trailing * life - 1.3, 0)
        stratiform = (2.0 + 2.0 * self.shield) * wetness**1.15 * life * (self.shield > 0)
        return (140 * np.tanh(convective / 140)).astype(np.float32), stratiform.astype(np.float32)


def _cascade(
    x: Field, y: Field, age: Field, rng: np.random.Generator, blind_seed: int | None
) -> tuple[Field, Field, Field]:
    """Noise of unit variance for cells and for the shield, and the broadest scale alone."""
    cells, sheet = np.zeros_like(x), np.zeros_like(x)
    blind = np.random.default_rng(blind_seed or 0)
    for wavelength, renewal, in_cells, in_sheet in _SCALES:
        level = np.zeros_like(x)
        for phase in (np.cos(renewal * age), np.sin(renewal * age)):
            # Each layer slips against the others, so that the pattern never comes back.
            slip, corner = rng.normal(0, 5, 2).tolist(), rng.uniform(0, _TEXTURE_CELLS, 2).tolist()
            if blind_seed is not None and wavelength < _RESOLVED_KM:
                corner = blind.uniform(0, _TEXTURE_CELLS, 2).tolist()
            zoom = _TEXTURE_WAVE / wavelength
            columns = x * zoom + (slip[0] * zoom * age + corner[0])
            rows = y * zoom + (slip[1] * zoom * age + corner[1])
            level += phase * cv2.remap(
                _texture(), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP
            )
        cells += in_cells * level
        sheet += in_sheet * level
    return cells, sheet, level


@cache
def _texture() -> Field:
    """Periodic noise of about one wavelength."""
    noise = np.random.default_rng(0).standard_normal((_TEXTURE_CELLS, _TEXTURE_CELLS))
    waves = np.hypot(np.fft.fftfreq(_TEXTURE_CELLS)[:, None], np.fft.rfftfreq(_TEXTURE_CELLS))
    band = np.exp(-0.5 * (np.log(np.maximum(waves, 1e-9) * _TEXTURE_WAVE * 1.3) / 0.45) ** 2)
    texture = np.fft.irfft2(np.fft.rfft2(noise) * band)
    return np.asarray(texture / texture.std(), np.float32)
