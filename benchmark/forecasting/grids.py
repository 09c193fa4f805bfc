"""Coarser views of a radar grid. Working in kilometres makes the tools behave alike on every radar."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmark.forecasting.history import CellSize, Field


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, int]
    cell_km: CellSize

    def coarsened(self, km: float) -> Self:
        """The same area in cells of about `km`, but never finer than this grid."""
        rows, columns = (
            min(count, max(1, round(count * size / km)))
            for count, size in zip(self.shape, self.cell_km, strict=True)
        )
        height, width = self.cell_km[0] * self.shape[0] / rows, self.cell_km[1] * self.shape[1] / columns
        return type(self)((rows, columns), (height, width))

    def average(self, field: Field) -> Field:
        """A finer field of the same area, averaged over this grid's cells."""
        return np.asarray(cv2.resize(field, self.shape[::-1], interpolation=cv2.INTER_AREA))

    def share(self, marked: NDArray[np.bool_]) -> Field:
        """The part of each cell that is marked on a finer grid of the same area."""
        return self.average(marked.astype(np.float32))

    def interpolate(self, field: Field) -> Field:
        """A coarser field of the same area, interpolated to this grid's cells."""
        return np.asarray(cv2.resize(field, self.shape[::-1], interpolation=cv2.INTER_LINEAR))

    def blur(self, field: Field, sigma_km: float) -> Field:
        """Gaussian smoothing, mirrored at the edges. A wide kernel is applied on a coarser grid."""
        if (
            sigma_km > 3 * max(self.cell_km)
            and (coarse := self.coarsened(sigma_km / 1.5)).shape != self.shape
        ):
            return self.interpolate(coarse.blur(coarse.average(field), sigma_km))
        height, width = (max(sigma_km / size, 0.01) for size in self.cell_km)
        return np.asarray(
            cv2.GaussianBlur(field, (0, 0), width, sigmaY=height, borderType=cv2.BORDER_REFLECT)
        )


def rain_or_zero(frame: Field) -> Field:
    """The frame with no coverage as dry, and impossible rates held to what arithmetic can bear."""
    return np.minimum(np.fmax(frame, np.float32(0)), np.float32(500))
