"""Radar composites and images in ODIM HDF5, the form of most European radar.

An attribute may stand on the data, on its dataset or at the root, and the nearest one holds.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.grid import GEOGRAPHIC
from benchmark.contracts.objects import NO_ECHO_DBZ, SourceCard
from benchmark.readers import netcdf
from benchmark.readers.fields import frame_reading
from benchmark.readers.layout import Layout, check_size, lay_out
from benchmark.readers.reading import InputFile, Provenance, Reading, ReadOptions

NAME = "ODIM HDF5"
ORDER = 30

_QUANTITIES = {
    "RATE": ("precipitation_rate", "mm h-1", 0.0),
    "ACRR": ("precipitation_amount", "mm", 0.0),
    **dict.fromkeys(("DBZH", "DBZ", "DBZV", "TH"), ("reflectivity", "dBZ", NO_ECHO_DBZ)),
}
"""The variable, its units, and the value where nothing was detected. Of two for one variable, the first is read."""
_PROVENANCE = Provenance(card=SourceCard(name="odim-radar", kind="radar", title="Radar in ODIM HDF5"))
Attributes = dict[str, Any]


def recognises(file: InputFile) -> bool:
    if not file.head.startswith(b"\x89HDF"):
        return False
    with netcdf.open_dataset(file) as root:
        return {"what", "dataset1"} <= root.groups.keys()


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    with netcdf.open_dataset(file) as root:
        if (kind := _attributes("what", [root]).get("object")) in ("PVOL", "SCAN"):
            raise Refusal(f"it holds one radar's polar sweeps ({kind}); only composites and images are read")
        held = [
            (_attributes("what", levels), levels)
            for dataset in _numbered(root, "dataset")
            for levels in ([root, dataset, data] for data in _numbered(dataset, "data"))
        ]
        read_already = set()
        for quantity, (variable, units, nothing) in _QUANTITIES.items():
            for what, levels in held:
                if what.get("quantity") == quantity and variable not in read_already:
                    read_already.add(variable)
                    stored = levels[-1]["data"]
                    layout = _layout(_attributes("where", levels), stored.shape, options)
                    values = layout.arrange(_values(stored, what, nothing))
                    yield frame_reading(variable, values, units, layout.grid, _PROVENANCE, **_timing(what))
        if not read_already:
            found = ", ".join(sorted({str(what.get("quantity")) for what, _ in held})) or "no data"
            raise Refusal(f"it holds {found}, and only {', '.join(_QUANTITIES)} are read")


def _numbered(group: Any, stem: str) -> list[Any]:
    names = [name for name in group.groups if re.fullmatch(rf"{stem}\d+", name)]
    return [group[name] for name in sorted(names, key=lambda name: int(name.removeprefix(stem)))]


def _attributes(name: str, levels: Sequence[Any]) -> Attributes:
    groups = [level[name] for level in levels if name in level.groups]
    return {key: group.getncattr(key) for group in groups for key in group.ncattrs()}


def _required(attributes: Attributes, name: str) -> Any:
    if name not in attributes:
        raise Refusal(f"its attribute {name!r} is absent")
    return attributes[name]


def _values(stored: Any, what: Attributes, nothing: float) -> Any:
    stored.set_auto_maskandscale(False)
    raw = stored[...]

    def coded(name: str) -> Any:
        code = float(what.get(name, np.nan))
        return raw == (raw.dtype.type(code) if raw.dtype.kind == "f" else code)

    values = np.where(
        coded("undetect"), nothing, raw * float(what.get("gain", 1)) + float(what.get("offset", 0))
    )
    return np.where(coded("nodata"), np.nan, values)


def _layout(where: Attributes, shape: tuple[int, ...], options: ReadOptions) -> Layout:
    """Row 0 is the top, and the stated corner is the outer corner of its cell."""
    from pyproj import CRS, Proj
    from pyproj.exceptions import CRSError

    rows, columns = shape
    check_size(rows, columns)
    crs = re.sub(r"\+units=km\b", "+units=m", str(_required(where, "projdef"))).strip()
    dx, dy = (float(_required(where, name)) for name in ("xscale", "yscale"))
    corner = "UL" if "UL_lon" in where else "LL"
    left, edge = (float(_required(where, f"{corner}_{axis}")) for axis in ("lon", "lat"))
    try:
        geographic = CRS(crs).is_geographic
    except CRSError as error:
        raise Refusal(f"its projection {crs!r} cannot be read") from error
    if geographic:  # Some producers give the scale of such a grid in metres, so the corners decide.
        opposite = "LR" if corner == "UL" else "UR"
        east, other_edge = (float(_required(where, f"{opposite}_{axis}")) for axis in ("lon", "lat"))
        crs, dx, dy = GEOGRAPHIC, (east - left) / columns, abs(edge - other_edge) / rows
    else:
        left, edge = np.round(Proj(crs)(left, edge), 1)
    top = edge if corner == "UL" else edge + dy * rows
    return lay_out(
        left + dx * (np.arange(columns) + 0.5), top - dy * (np.arange(rows) + 0.5), crs, options.bbox
    )


def _moment(what: Attributes, prefix: str = "") -> datetime:
    stated = f"{_required(what, f'{prefix}date')}{_required(what, f'{prefix}time')}"
    try:  # strptime would read 0115 as 01:01:05.
        return datetime.strptime(stated, "%Y%m%d%H%M" if len(stated) == 12 else "%Y%m%d%H%M%S").replace(
            tzinfo=UTC
        )
    except ValueError:
        raise Refusal(f"its {prefix}date and {prefix}time, {stated!r}, are not a time") from None


def _timing(what: Attributes) -> dict[str, Any]:
    """A scan has its nominal time, and an accumulation the end of its window."""
    if what["quantity"] != "ACRR":
        return {"valid_time": _moment(what)}
    end = _moment(what, "end")
    minutes = round((end - _moment(what, "start")) / timedelta(minutes=1))
    if minutes <= 0:
        raise Refusal("its accumulation ends when it starts, so its window is unknown")
    return {"valid_time": (end + timedelta(seconds=30)).replace(second=0), "window_hours": minutes / 60}
