"""The costliest input that we can think of, in a process with a cap on memory and on CPU time."""

import gzip
import json
import math
import os
import resource
import subprocess
import sys
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from agentrun.analyst.data import opening
from agentrun.analyst.data.places import MAX_VERTICES, read_outline
from annotation.agreement.tables import read_ratings
from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import Grid
from benchmark.readers.inspection import inspect_file
from benchmark.tracks.grounding.expressions import evaluate
from benchmark.tracks.nowcast.drawing import Contour, draw
from tests.support.radar import mrms_message

SPARE_BYTES, CPU_SECONDS = 2**30, 20


def gzip_bomb(folder):
    (path := folder / "bomb.csv.gz").write_bytes(gzip.compress(bytes(2**24)) * 12)
    return opening.check_file(path, path.name)


def workbook_bomb(folder):
    with zipfile.ZipFile(path := folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "")
        with archive.open("xl/sharedStrings.xml", "w") as member:
            for _ in range(17):
                member.write(bytes(2**24))
    return opening.check_file(path, path.name)


def hollow_netcdf(folder, times, rows, columns):
    """A few kilobytes that state a size of many gigabytes."""
    with netCDF4.Dataset(path := folder / "hollow.nc", "w") as file:
        for name, size, units in (
            ("time", times, "days since 2000-01-01"),
            ("lat", rows, "degrees_north"),
            ("lon", columns, "degrees_east"),
        ):
            file.createDimension(name, size)
            axis = file.createVariable(name, "f8", (name,), zlib=True)
            axis.units = units
            if size <= 10**5:
                axis[:] = np.linspace(0, 80, size)
        field = file.createVariable("tas", "f4", ("time", "lat", "lon"), zlib=True)
        field.units, field.standard_name = "K", "air_temperature"
    return path


def zipped(path):
    (packed := path.with_suffix(".nc.gz")).write_bytes(gzip.compress(path.read_bytes()))
    return packed


def sparse_table(folder):
    """Each row has a station and a date of its own, so a table of all by all would be vast."""
    days = np.arange("1900", "2000", dtype="M8[D]")
    (path := folder / "sparse.csv").write_text(
        "date,station,tmax (C)\n" + "".join(f"{day},s{day},1\n" for day in days)
    )
    return opening.check_file(path, path.name)


def star(vertices, step):
    """With a step over 1, nearly every edge crosses every other."""
    return [[math.cos(a := math.tau * n * step / vertices), math.sin(a)] for n in [*range(vertices), 0]]


def outline(ring):
    return read_outline(json.dumps({"type": "Polygon", "coordinates": [ring]}).encode(), "outline.json")


def combs(folder):
    """The most contours and vertices allowed, each a comb that lies across half of the others."""
    teeth = [point for n in range(124) for point in ((n, 1), (n, 124), (n + 0.5, 124), (n + 0.5, 1))]
    ring = np.array([*teeth, (124, 0), (0, 0)]) / 124
    contours = [
        Contour(event=0, probability=(0.1, 0.3)[n >= 50], ring=(ring[:, :: (-1) ** n] + n * 1e-5).tolist())
        for n in range(100)
    ]
    grid = Grid(x0=0, y0=0, dx=0.01, dy=0.01, nx=100, ny=100, crs="EPSG:4326")
    return draw(contours, grid, np.zeros((1, 100, 100), np.float32), (0.1, 0.3))


def packed_table(folder, header, row, megabytes):
    """Rows that differ just enough to pack a few hundred times, which is within the limit on any file."""
    block = gzip.compress(b"".join(row % (n // 5000) for n in range(10**6 // len(row % 0))))
    (path := folder / "packed.csv.gz").write_bytes(gzip.compress(header) + block * megabytes)
    return path


def constant_grib(folder):
    """Each message is a few hundred bytes, and stands for 9 million cells."""
    (path := folder / "constant.grib2").write_bytes(mrms_message(np.zeros((3000, 3000))) * 1000)
    return inspect_file(path)


TIDY = b"station,valid_time,variable,value,units\n", b"KOKC,2020-05-01T12:00Z,air_temperature,%d,K\n"
CASES = {
    "hollow frames": (lambda f: inspect_file(hollow_netcdf(f, 160, 10_900, 10_900)), "never written"),
    "one hollow frame": (lambda f: inspect_file(hollow_netcdf(f, 1, 10_900, 10_900)), "limit"),
    "constant frames": (constant_grib, "arrays are empty"),
    "500 MB of rows": (lambda f: inspect_file(packed_table(f, *TIDY, 500)), "unpack the file first"),
    "120 MB of ratings": (
        lambda f: read_ratings(packed_table(f, b"a,b,c\n", b"1,2,%d\n", 120), "nominal"),
        "unpack the file first",
    ),
    "gzip bomb": (gzip_bomb, "expands beyond"),
    "workbook bomb": (workbook_bomb, "expands beyond"),
    "vast grid": (lambda f: opening.check_file(hollow_netcdf(f, 2, 10**5, 10**5), "a"), "limit"),
    "vast axis": (lambda f: opening.check_file(hollow_netcdf(f, 10**9, 2, 2), "a"), "limit"),
    "vast and zipped": (
        lambda f: opening.check_file(zipped(hollow_netcdf(f, 10**5, 500, 500)), "a"),
        "limit",
    ),
    "vast grid to ingest": (lambda f: inspect_file(hollow_netcdf(f, 2, 10**5, 10**5)), "limit"),
    "vast axis to ingest": (lambda f: inspect_file(hollow_netcdf(f, 10**9, 2, 2)), "limit"),
    "sparse table": (sparse_table, "limit"),
    "long outline": (lambda _: outline(star(MAX_VERTICES, 1)), "at most"),
    "tangled outline": (lambda _: outline(star(9001, 4000)), "cross"),
    "deep outline": (lambda _: read_outline(b"[" * 10**6, "outline.json"), "not GeoJSON"),
    "combs": (combs, "cross"),
    "deep expression": (lambda _: evaluate("-" * 299 + "1", {"a": np.ones(1)}), "parts at most"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    command = [sys.executable, "-m", "tests.test_input_limits", tmp_path_factory.mktemp("limits")]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, env=environment, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True
    )
    return dict(json.loads(line) for line in done.stdout.splitlines())


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_within_the_caps(outcomes, name):
    assert outcomes.get(name, "ran out of time").startswith("refused: ")
    assert CASES[name][1] in outcomes[name]


def under_caps(name, folder):
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
    try:
        CASES[name][0](folder)
    except Refusal as refusal:
        return f"refused: {refusal}"
    except Exception as error:
        return repr(error)
    return "accepted"


if __name__ == "__main__":
    import dask.array  # noqa: F401  Once for all cases, and outside the caps.
    import xarray  # noqa: F401

    for case in CASES:
        if not os.fork():
            print(json.dumps([case, under_caps(case, Path(sys.argv[1]))]), flush=True)
            os._exit(0)
        os.wait()
