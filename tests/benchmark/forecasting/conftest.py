import numpy as np
import pytest

from benchmark.forecasting.history import RadarHistory


@pytest.fixture(scope="session")
def moving_storm():
    """A round storm that peaks at 40 mm/h, is at (60, 60) km at minute 0, and moves 15 km/h down and 30 across."""

    def make(minutes, cell_km=(2, 2), origin=0):
        y, x = np.ogrid[0 : 200 : cell_km[0], 0 : 240 : cell_km[1]]
        frames = [40 * np.exp(-((y - 60 - t / 4) ** 2 + (x - 60 - t / 2) ** 2) / 128) for t in minutes]
        return RadarHistory(frames, np.subtract(minutes, origin), cell_km)

    return make
