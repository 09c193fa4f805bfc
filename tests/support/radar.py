"""Small radar files in their real formats."""

import gzip
from datetime import UTC, datetime, timedelta

import numpy as np
import xarray as xr

START = datetime(2020, 5, 1, 12, tzinfo=UTC)


def minute(count):
    return START + timedelta(minutes=count)


def radar_dataset(values, minutes=None, *, units="mm h-1", west=-98.0):
    """Rain rates as `(time, y, x)` in cells of 0.1 degree, from 36N and `west`, 10 minutes apart."""
    values = np.asarray(values, np.float32)
    minutes = 10 * np.arange(len(values)) if minutes is None else np.asarray(minutes)
    return xr.Dataset(
        {"rain": (("time", "lat", "lon"), values, {"standard_name": "rainfall_rate", "units": units})},
        coords={
            "time": np.datetime64(START.replace(tzinfo=None), "ns") + minutes.astype("timedelta64[m]"),
            "lat": ("lat", 36 - 0.1 * np.arange(values.shape[1]), {"units": "degrees_north"}),
            "lon": ("lon", west + 0.1 * np.arange(values.shape[2]), {"units": "degrees_east"}),
        },
    )


def write_radar(path, values, minutes=None, **options):
    radar_dataset(values, minutes, **options).to_netcdf(path)
    return path


def mrms_message(values, *, category=6, number=1):
    """One MRMS GRIB2 message, valid at `START`, in cells of 0.01 degree from 36N 262E."""
    import eccodes

    ny, nx = np.shape(values)
    handle = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2")
    keys = {
        **{"discipline": 209, "parameterCategory": category, "parameterNumber": number, "Ni": nx, "Nj": ny},
        **{"dataDate": 20200501, "dataTime": 1200, "bitsPerValue": 16},
        "latitudeOfFirstGridPointInDegrees": 36.0,
        "longitudeOfFirstGridPointInDegrees": 262.0,
        "latitudeOfLastGridPointInDegrees": 36.0 - 0.01 * (ny - 1),
        "longitudeOfLastGridPointInDegrees": 262.0 + 0.01 * (nx - 1),
        "iDirectionIncrementInDegrees": 0.01,
        "jDirectionIncrementInDegrees": 0.01,
    }
    for key, value in keys.items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set_values(handle, np.ravel(values).astype(float))
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return message


def serve_mrms_frames(archive):
    """Generated MRMS frames of 2021-05-01 at 12:00, :02, :04, :08 and :10, each uploaded 150 s later."""
    import eccodes

    keys = []
    for number in (0, 2, 4, 8, 10):
        time = minute(number).replace(year=2021)
        handle = eccodes.codes_new_from_message(mrms_message(np.arange(400).reshape(20, 20) + number))
        for key, value in {"year": 2021, "minute": number}.items():
            eccodes.codes_set(handle, key, value)
        name = f"MRMS_PrecipRate_00.00_{time:%Y%m%d-%H%M%S}.grib2.gz"
        keys.append(f"noaa-mrms-pds/CONUS/PrecipRate_00.00/20210501/{name}")
        uploaded = f"{time + timedelta(seconds=150):%Y-%m-%dT%H:%M:%S}"
        archive.put(keys[-1], gzip.compress(eccodes.codes_get_message(handle), mtime=0), uploaded)
        eccodes.codes_release(handle)
    return keys
