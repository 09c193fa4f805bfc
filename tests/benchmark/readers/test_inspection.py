import json

import netCDF4
import pytest

from benchmark.contracts.errors import Refusal
from benchmark.readers.inspection import inspect_file


def test_a_layer_has_every_key(tmp_path):
    line = {"type": "LineString", "coordinates": [[-97, 32], [-96, 31]]}
    features = [{"type": "Feature", "geometry": line, "properties": {}}]
    (path := tmp_path / "rivers.json").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    [entry] = inspect_file(path)
    assert [entry[key] for key in ("count", "min", "max", "missing_fraction")] == [1, None, None, None]


def test_an_entry_names_all_its_sources(tmp_path):
    header = "source,station,issue_time,valid_time,window_hours,variable,value,units\n"
    rows = (f"{name},A,2020-01-01,2020-01-02,0,air_temperature,3,degC\n" for name in ("one", "two"))
    (path := tmp_path / "forecasts.csv").write_text(header + "".join(rows))
    [entry] = inspect_file(path)
    assert (entry["source"], entry["count"]) == ("one, two", 2)


def test_a_temperature_without_units_is_refused_for_that(tmp_path):
    with netCDF4.Dataset(path := tmp_path / "tas.nc", "w") as dataset:
        for name in "yx":
            dataset.createDimension(name, 2)
        dataset.createVariable("tas", "f4", ("y", "x"))[:] = 280
    with pytest.raises(Refusal, match="variable 'tas': it has no units attribute"):
        inspect_file(path)
