import numpy as np
import pandas as pd
import pytest
import xarray as xr

from benchmark.tracks.nowcast.files import verify_files


@pytest.mark.parametrize(
    ("hours", "shown", "frames", "warning"),
    [([3, 1, 2], [3, 1, 2], 2, "left out"), ([7, 8, 9], [0, 1, 2], 3, "paired in order")],
)
def test_a_perfect_forecast_scores_one_whatever_its_times(tmp_path, hours, shown, frames, warning):
    def save(name, hours, rows):
        times = pd.Timestamp("2024-06-01") + pd.to_timedelta(hours, "h")
        rain = np.eye(4)[rows][:, :, None] * np.full(4, 5.0)
        axes = {"time": times, "lat": [35, 36, 37, 38], "lon": [1, 2, 3, 4]}
        xr.DataArray(rain, axes, name="rain", attrs={"units": "mm h-1"}).to_netcdf(tmp_path / name)
        return str(tmp_path / name)

    found = verify_files(save("forecast.nc", hours, shown), save("observed.nc", [0, 1, 2], [0, 1, 2]), 1, 1)
    assert (found["csi"], found["frames"]) == (1, frames)
    assert warning in found["warnings"][0]
