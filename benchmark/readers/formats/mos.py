"""MDL's station guidance: MOS, LAMP and the National Blend. Values are cut by column, since they can touch."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import CANONICAL_UNITS, SourceCard
from benchmark.readers.documents import opening, text_of
from benchmark.readers.reading import InputFile, Provenance, ReadOptions, TableReading
from benchmark.readers.stations.positions import locate
from benchmark.readers.units import conversion

NAME = "MOS"

_STATION = re.compile(
    r"^[\x1e^ ]*(\w{3,8}) +(\w+) (?:(V[\d.]+) )?(\w+) GUIDANCE +(\d\d?)/(\d\d?)/(\d{4}) +(\d\d)(\d\d) UTC",
    re.M,
)
_ELEMENTS: dict[str, tuple[str, str, float]] = {
    "TMP": ("air_temperature", "degF", 1),
    "DPT": ("dew_point_temperature", "degF", 1),
    "WDR": ("wind_from_direction", "degree", 10),
    "WSP": ("wind_speed", "kt", 1),
    "GST": ("wind_speed_of_gust", "kt", 1),
    "WGS": ("wind_speed_of_gust", "kt", 1),
}
_LATENCY_HOURS = {"LAMP": 1, "MOS": 6}
_BLEND_LATENCY_HOURS = 2


def recognises(file: InputFile) -> bool:
    return bool(_STATION.search(opening(file, 600)))


def read(file: InputFile, options: ReadOptions) -> Iterator[TableReading]:
    import pandas as pd

    text = text_of(file)
    headers = list(_STATION.finditer(text))
    found: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=True):
        try:
            found.setdefault((header[2], header[4]), []).extend(_station(header, text[header.end() : end]))
        except ValueError as error:
            raise Refusal(f"line {text.count(chr(10), 0, header.start()) + 1}: {error}") from error
    for (model, product), records in found.items():
        card = SourceCard(
            name=f"{model}-{product}".lower(),
            kind="model",
            title=f"{model} {product} station guidance",
            latency=timedelta(hours=_LATENCY_HOURS.get(product, _BLEND_LATENCY_HOURS)),
        )
        if records:
            rows = pd.DataFrame(records)
            yield TableReading(rows.assign(**locate(rows["station"], file, options)), Provenance(card=card))


def _station(header: re.Match[str], block: str) -> Iterator[dict[str, Any]]:
    month, day, year, hour, minute = map(int, header.groups()[4:])
    run = datetime(year, month, day, hour, minute)  # noqa: DTZ001
    lines = {line.split()[0][:3]: line for line in block.split("\n")[1:] if line.strip()}
    columns = _columns(lines, run)
    common = {"station": header[1], "issue_time": run, "model_version": header[3] or ""}
    for label, line in lines.items():
        for stop, time in columns:
            cell = line[stop - 3 : stop].strip(" |")
            if re.fullmatch(r"-?\d+", cell) and cell not in ("999", "-99"):
                for value in _value(label, int(cell), time, blend=header[2] == "NBM"):
                    yield common | value


def _columns(lines: dict[str, str], run: datetime) -> list[tuple[int, datetime]]:
    """Where each column ends, and its valid time."""
    label = next((label for label in ("FHR", "HR", "UTC") if label in lines), None)
    if label is None:
        raise ValueError("the station has no line of hours")
    columns, time = [], run.replace(minute=0)
    for found in re.finditer(r"\d{1,3}?(?=(?:\d{3})*(?!\d))", lines[label]):
        if label == "FHR":
            time = run.replace(minute=0) + timedelta(hours=int(found[0]))
        else:
            time += timedelta(hours=(int(found[0]) - time.hour - 1) % 24 + 1)
        columns.append((found.end(), time))
    return columns


def _value(label: str, number: int, time: datetime, *, blend: bool) -> Iterator[dict[str, Any]]:
    hours = 0
    if label in _ELEMENTS and not (label[0] == "W" and number == 99):
        variable, units, scale = _ELEMENTS[label]
    elif label in ("X/N", "N/X", "TXN"):
        # By the hour, since the label's order does not always match the values'.
        extreme = "air_temperature_max" if time.hour == 0 else "air_temperature_min"
        variable, units, scale, hours = extreme, "degF", 1, 12
    elif blend and re.fullmatch(r"Q\d\d", label):  # In MOS, these are classes.
        variable, units, scale, hours = "precipitation_amount", "inch", 0.01, int(label[1:])
    elif re.fullmatch(r"P\d\d", label):
        chance = {"variable": "probability_of_precipitation", "units": "1", "value": number / 100}
        yield chance | {"valid_time": time, "window_hours": int(label[1:])}
        return
    else:
        return
    factor, offset = conversion(units, variable)
    value = round(number * scale * factor + offset, 4)
    yield {
        "variable": variable,
        "units": CANONICAL_UNITS[variable],
        "value": value,
        "valid_time": time,
        "window_hours": hours,
    }
