import json

import numpy as np
import pytest
import xarray as xr
from shapely import box

from agentrun.analyst.data import netcdf, selection
from agentrun.analyst.data.opening import read_file
from agentrun.analyst.data.places import Place, read_outline
from agentrun.analyst.engine.turns import ask


def test_a_lazy_grid_is_weighted_cut_and_thinned(tmp_path, monkeypatch):
    values = np.broadcast_to([[0.0, 0.0], [30.0, 60.0]], (12, 2, 2))
    axes = {"time": np.arange(2000, 2012), "lat": [0, 60], "lon": [10, 350]}
    xr.DataArray(values, axes, name="tas", attrs={"units": "degC"}).to_netcdf(tmp_path / "grid.nc")
    monkeypatch.setattr(netcdf, "EAGER_VALUES", 1)
    outline = read_outline(json.dumps(box(5, 55, 15, 65).__geo_interface__).encode(), "farm.json")
    data = selection.Data(read_file(tmp_path / "grid.nc"), [Place(("Farm",), geojson=outline)])
    assert hasattr(data.fields[0].load(np.arange(4)), "dask")
    for where, mean in (("", 15), ("at the farm", 30), ("in 50-70N 20W-5W", 60), ("box 340 50 20 70", 45)):
        assert ask(f"average temperature {where}", data).calls[0]["result"]["mean"] == pytest.approx(mean)
    monkeypatch.setattr(selection, "FULL_DETAIL_VALUES", 20)
    assert "thinned by 2" in ask("temperature trend", data).answer
