"""Coherent SIMULATED weather over a box, written in the archives' real formats."""

import gzip
import threading
from datetime import timedelta

import eccodes
import netCDF4
import numpy as np
import pyproj

_WRITING = threading.Lock()  # HDF5 is not safe in threads.
_GOES = {
    "grid_mapping_name": "geostationary",
    "perspective_point_height": 35786023.0,
    "semi_major_axis": 6378137.0,
    "semi_minor_axis": 6356752.31414,
    "latitude_of_projection_origin": 0.0,
    "longitude_of_projection_origin": -75.0,
    "sweep_angle_axis": "x",
}
_HRRR = pyproj.Proj("+proj=lcc +lat_0=38.5 +lat_1=38.5 +lat_2=38.5 +lon_0=-97.5 +R=6371229")
FIELDS = {"TMP:2 m": (0, 0, 2), "RH:2 m": (1, 1, 2), "UGRD:10 m": (2, 2, 10), "VGRD:10 m": (2, 3, 10)}


def rain(x, y, time):
    """A lattice of storms that drifts east at half a degree an hour, and swells and fades."""
    hours = time.timestamp() / 3600
    cells = np.sin(3.1 * (x - 0.5 * hours)) * np.sin(3.7 * y + 0.8 * np.sin(1.3 * (x - 0.5 * hours)))
    return np.maximum(cells - 0.45, 0) ** 2 * 220 * (1 + 0.3 * np.sin(hours + x))


def surface(x, y, time, error=0.0):
    """Temperature in K, humidity and the wind's components. Afternoons come near 35 °C."""
    days = time.timestamp() / 86400
    wave = np.sin(2 * np.pi * days / 4.3 + 0.7 * x + 0.5 * y)
    temperature = 303 + 4 * np.cos(2 * np.pi * (days - 0.92)) + 4 * wave + error
    return temperature, 60 - 20 * wave, 5 + 3 * wave + error / 2, 2 * np.cos(y + days) + 0 * x


def _message(sample, keys, values):
    handle = eccodes.codes_grib_new_from_samples(sample)
    for key, value in keys.items():
        eccodes.codes_set(handle, key, value)
    eccodes.codes_set(handle, "bitsPerValue", 16)
    eccodes.codes_set_values(handle, np.ravel(values).astype(float))
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return message


def _lonlat(box, step):
    x, y = box[0] - 0.5 + step * np.arange(round(5 / step)), box[3] + 0.5 - step * np.arange(round(4 / step))
    keys = {
        **{
            "Ni": x.size,
            "Nj": y.size,
            "iDirectionIncrementInDegrees": step,
            "jDirectionIncrementInDegrees": step,
        },
        **{
            "longitudeOfFirstGridPointInDegrees": x[0] + 360,
            "longitudeOfLastGridPointInDegrees": x[-1] + 360,
        },
        **{"latitudeOfFirstGridPointInDegrees": y[0], "latitudeOfLastGridPointInDegrees": y[-1]},
    }
    return keys, *np.meshgrid(x, y)


def _lambert(box):
    left, bottom = _HRRR(box[0] - 1.5, box[1] - 1.5)
    x, y = _HRRR(*np.meshgrid(left + 24e3 * np.arange(32), bottom + 24e3 * np.arange(32)), inverse=True)
    keys = {
        **{
            "gridDefinitionTemplateNumber": 30,
            "shapeOfTheEarth": 6,
            "Nx": 32,
            "Ny": 32,
            "jScansPositively": 1,
        },
        **{"DxInMetres": 24e3, "DyInMetres": 24e3, "LoVInDegrees": 262.5},
        **dict.fromkeys(("LaDInDegrees", "Latin1InDegrees", "Latin2InDegrees"), 38.5),
        **{"longitudeOfFirstGridPointInDegrees": x[0, 0] + 360, "latitudeOfFirstGridPointInDegrees": y[0, 0]},
    }
    return keys, x, y


def _stamp(time):
    return {"dataDate": int(f"{time:%Y%m%d}"), "dataTime": int(f"{time:%H%M}")}


def mrms(box, time):
    """Stored, not compressed, so that every frame has one size."""
    grid, x, y = _lonlat(box, 0.04)
    keys = {"discipline": 209, "parameterCategory": 6, "parameterNumber": 1, **grid, **_stamp(time)}
    with _WRITING:
        return gzip.compress(_message("regular_ll_sfc_grib2", keys, rain(x, y, time).round(1)), 0, mtime=0)


def model(box, run, lead, member=None):
    """A file of HRRR, or of a member of GEFS, and its index."""
    grid, x, y = _lambert(box) if member is None else _lonlat(box, 0.25)
    origin = {"centre": 7, "generatingProcessIdentifier": 83 if member is None else 107}
    if member is not None:
        origin |= {"productDefinitionTemplateNumber": 1, "perturbationNumber": member}
    error = np.random.default_rng([int(run.timestamp()), lead, member or 0]).normal(0.5, 0.8)
    content, index = b"", ""
    fields = zip(FIELDS.items(), surface(x, y, run + timedelta(hours=lead), error), strict=True)
    for number, ((name, (category, parameter, height)), values) in enumerate(fields, start=1):
        what = {"parameterCategory": category, "parameterNumber": parameter, "typeOfFirstFixedSurface": 103}
        level = {"scaleFactorOfFirstFixedSurface": 0, "scaledValueOfFirstFixedSurface": height}
        index += f"{number}:{len(content)}:d={run:%Y%m%d%H}:{name} above ground:{lead} hour fcst:\n"
        with _WRITING:
            keys = {**origin, **grid, **what, **level, **_stamp(run), "forecastTime": lead}
            content += _message("regular_ll_sfc_grib2", keys, values)
    return content, index.encode()


def _netcdf(start, seconds, variables, **attributes):
    with _WRITING:
        dataset = netCDF4.Dataset("memory", "w", memory=1)
        edges = {"start": start, "end": start + timedelta(seconds=seconds)}
        dataset.setncatts(
            {f"time_coverage_{edge}": f"{time:%FT%T}.0Z" for edge, time in edges.items()} | attributes
        )
        for name, (dimensions, values, about) in variables.items():
            for dimension, size in zip(dimensions, np.shape(values), strict=True):
                if dimension not in dataset.dimensions:
                    dataset.createDimension(dimension, size)
            dataset.createVariable(name, "f8" if name in "xy" else "f4", dimensions).setncatts(about)
            dataset[name][...] = values
        return bytes(dataset.close())


def abi(box, time, platform):
    projection, height = pyproj.Proj(pyproj.CRS.from_cf(_GOES)), _GOES["perspective_point_height"]
    corners = np.array(projection(*np.meshgrid(box[::2], box[1::2]))).reshape(2, -1)
    xs, ys = (
        np.linspace(corners[0].min(), corners[0].max(), 48),
        np.linspace(corners[1].max(), corners[1].min(), 48),
    )
    cloud = 290 - 85 * np.tanh(rain(*projection(*np.meshgrid(xs, ys), inverse=True), time) / 10)
    image = {
        "units": "K",
        "standard_name": "toa_brightness_temperature",
        "grid_mapping": "goes_imager_projection",
    }
    variables = {
        "x": (("x",), xs / height, {"units": "rad", "axis": "X"}),
        "y": (("y",), ys / height, {"units": "rad", "axis": "Y"}),
        "band_id": (("band",), [13], {}),
        "goes_imager_projection": ((), 0, _GOES),
        "CMI": (("y", "x"), cloud, image),
    }
    return _netcdf(time, 160, variables, platform_ID=platform, scene_id="CONUS")


def glm(box, time, platform):
    """Twenty flashes, in the heaviest rain."""
    x, y = np.random.default_rng(int(time.timestamp())).uniform(box[:2], box[2:], (400, 2)).T
    cores = np.argsort(-rain(x, y, time))[:20]
    offsets = {"units": f"seconds since {time:%F %T}"}
    variables = {
        "flash_lon": (("number_of_flashes",), x[cores], {}),
        "flash_lat": (("number_of_flashes",), y[cores], {}),
        "flash_time_offset_of_first_event": (("number_of_flashes",), np.arange(20), offsets),
    }
    return _netcdf(time, 20, variables, platform_ID=platform)


def airports(box):
    """Six, each with its name, longitude and latitude."""
    spots = ((0.2, 0.3), (0.5, 0.2), (0.8, 0.4), (0.3, 0.7), (0.6, 0.6), (0.7, 0.8))
    stem = f"{abs(round(box[0] * 10 + box[1])) % 100:02d}"
    return [
        (
            f"{stem}{letter}",
            round(box[0] + east * (box[2] - box[0]), 3),
            round(box[1] + north * (box[3] - box[1]), 3),
        )
        for letter, (east, north) in zip("ABCDEF", spots, strict=True)
    ]


def reports(box, times):
    lines = ["station,valid,lon,lat,tmpf,sknt,p01i"]
    for name, x, y in airports(box):
        for time in times:
            kelvin, _, east, north = surface(x, y, time)
            inches = np.mean([rain(x, y, time - timedelta(minutes=m)) for m in range(0, 60, 10)]) / 25.4
            values = f"{kelvin * 1.8 - 459.67:.1f},{np.hypot(east, north) / 0.5144:.0f},{inches:.2f}"
            lines.append(f"{name},{time:%F %R},{x},{y},{values}")
    return "\n".join([*lines, ""]).encode()


def text(product, office, time, zone="", phenomenon=""):
    """With a phenomenon, a warning that lasts two hours."""
    end = time + timedelta(hours=2)
    warning = [
        f"{zone}-{end:%d%H%M}-",
        f"/O.NEW.K{office}.{phenomenon}.W.0001.{time:%y%m%dT%H%MZ}-{end:%y%m%dT%H%MZ}/",
    ]
    lines = [
        *("000", f"WUUS53 K{office} {time:%d%H%M}", f"{product}{office}", *(warning if phenomenon else ())),
        *(
            "",
            "SIMULATED PRODUCT",
            f"{time:%I%M %p} UTC {time:%a %b %d %Y}".lstrip("0"),
            "",
            "Storms are moving east.",
            "",
            "$$",
        ),
    ]
    return f"{product}{office}_{time:%Y%m%d%H%M}.txt", "\n".join(lines).encode()
