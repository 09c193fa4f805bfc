"""Faults of instruments and their sites. They change values only, so no header or listing shows them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import NO_ECHO_DBZ
from benchmark.faults.kind import Change, Target, as_precise_as, biased, kind_of
from benchmark.faults.twin import Edit
from benchmark.quality import polar
from benchmark.quality.edits import Numbers, values_of, with_values
from benchmark.tracks.nowcast.radar import as_rate

_RADAR_HOURS, _STATION_DAYS = 3, 20
_RAIN = ("precipitation_rate", "precipitation_amount", "reflectivity")
_MOST_ATTENUATION_DB = 25


def is_radar(target: Target) -> bool:
    fits = target.source_kind == "radar" and target.form == "grid" and target.variable in _RAIN
    window = target.newest.header.window_hours
    return fits and bool(window or target.variable != "precipitation_amount") and target.newest.grid.ndim == 2


def on_rates(target: Target, change: Callable[[Numbers, Piece], Numbers]) -> Edit:
    """Applies a change of rain rate to rates, totals and reflectivities alike."""

    def changed(piece: Piece) -> Piece:
        def transform(field: Any) -> Any:
            values, rate = values_of(field), as_rate(piece)
            new = change(rate, piece)
            if target.variable == "reflectivity":
                dbz = 10 * np.log10(200 * np.maximum(new, 1e-6) ** 1.6)
                stored = np.where((dbz < 0) & (values >= 0) | (dbz < NO_ECHO_DBZ), NO_ECHO_DBZ, dbz)
            else:
                stored = new * (piece.header.window_hours if target.variable == "precipitation_amount" else 1)
            return with_values(field, as_precise_as(np.where(new == rate, values, stored), values))

        return piece.changed(target.step, transform)

    pieces = target.within(hours=_RADAR_HOURS)
    return Edit.replacing(pieces, [changed(piece) for piece in pieces])


def rainiest_azimuth(target: Target) -> float:
    """Drawn by the rain of the source's first field, so that all its variables share one sector."""
    series = (s for s in target.snapshot.series() if s[0] == target.series[0])
    first = next(t for s in series if is_radar(t := Target(target.snapshot, s, 1, target.seed)))
    # An earlier fault may have left negative values, such as dBZ under the name of rain.
    rain = np.nansum(polar.to_rays(as_rate(first.newest)), axis=1).astype(float).clip(0) + 1e-6
    return float(target.rng().choice(360, p=rain / rain.sum()))


def beam_blockage(target: Target) -> Change:
    """An obstacle shades a sector of 15 to 60 degrees that has rain in it."""
    if not is_radar(target):
        return None
    centre, width, passed = rainiest_azimuth(target), 15 + 45 * target.severity, (1 - target.severity) ** 2
    start, end = (centre - width / 2) % 360, (centre + width / 2) % 360
    edit = on_rates(
        target, lambda rate, _: np.where(polar.sector(rate.shape, start, end), rate * passed, rate)
    )
    return edit, f"{1 - passed:.0%} of the rain from {start:.0f} to {end:.0f} degrees is lost"


def attenuation(target: Target) -> Change:
    """Heavy rain weakens the echo behind it. At full severity the loss is that of an X-band radar."""
    if not is_radar(target):
        return None

    def weaken(rate: Numbers, piece: Piece) -> Numbers:
        gate_km = polar.gate_cells(rate.shape) * float(np.mean(Grid.of(piece.grid).cell_km))
        one_way = 0.01 * target.severity * np.nan_to_num(polar.to_rays(rate)).clip(0) ** 1.2 * gate_km
        loss = np.minimum(2 * (np.cumsum(one_way, axis=1) - one_way), _MOST_ATTENUATION_DB * target.severity)
        return np.asarray(rate * 10 ** (-polar.from_rays(loss, rate.shape) / 16))

    return on_rates(
        target, weaken
    ), f"echoes behind rain lose up to {_MOST_ATTENUATION_DB * target.severity:.0f} dB"


def clutter(target: Target) -> Change:
    """Up to 12 patches of ground echo stand still and look like heavy rain."""
    if not is_radar(target):
        return None
    count, shape = math.ceil(12 * target.severity), target.newest.grid.shape
    covered = np.flatnonzero(~np.isnan(values_of(target.newest.grid)))
    if not covered.size:
        return None
    rng, echo = target.rng(), np.zeros(shape, np.float32)
    rows, columns = np.arange(shape[0])[:, None], np.arange(shape[1])
    for cell in covered[(rng.random(count) * covered.size).astype(int)].tolist():
        row, column = divmod(cell, shape[1])
        height, width = np.maximum(rng.uniform(0.008, 0.022, 2) * min(shape), 1)
        patch = np.exp(-(((rows - row) / height) ** 2)) * np.exp(-(((columns - column) / width) ** 2))
        echo = np.maximum(echo, np.where(patch > 0.1, patch * rng.uniform(30, 80), 0))

    def add(rate: Numbers, piece: Piece) -> Numbers:
        flicker = target.rng(piece.header.valid_time).uniform(0.96, 1.04)
        return np.maximum(rate, echo * flicker) if rate.shape == shape else rate

    return on_rates(target, add), f"{count} patches of ground echo"


def is_station(target: Target) -> bool:
    usual = target.variable.startswith(("air_temperature", "dew_point", "wind_speed", "precipitation"))
    return target.source_kind == "station" and target.form == "table" and usual


def on_stations(target: Target, days: float, change: Callable[[Numbers, Any], Numbers]) -> Edit:
    def transform(table: Any) -> Any:
        values = values_of(table)
        return with_values(table, as_precise_as(change(values, table), values))

    return target.rewrite(target.within(days=days), transform)


def _some_stations(target: Target, share: float) -> list[str]:
    names = sorted(set(target.newest.table["station"]))
    return [str(name) for name in target.rng().permutation(names)[: math.ceil(share * len(names))]]


def gauge_undercatch(target: Target) -> Change:
    """For 20 days, wind has carried up to 70% of the rain past the gauges."""
    if not is_station(target) or not target.variable.startswith("precipitation"):
        return None
    most = 0.7 * target.severity

    def lose(values: Numbers, table: Any) -> Numbers:
        return np.asarray(values * (1 - most * (0.6 + 0.4 * target.draws(table["station"].tolist()))))

    return on_stations(target, _STATION_DAYS, lose), f"gauges miss {0.6 * most:.0%} to {most:.0%} of the rain"


def station_move(target: Target) -> Change:
    """Four days ago a quarter of the stations moved, unreported, by up to 900 m in height."""
    if not is_station(target):
        return None
    names, size = _some_stations(target, 0.25), 6 * target.severity * target.sign()

    def step(values: Numbers, table: Any) -> Numbers:
        return biased(values, target.variable, size * table["station"].isin(names).to_numpy())

    return on_stations(target, 4, step), f"a step of size {size:+.1f} at {', '.join(sorted(names)[:20])}"


def poor_representativeness(target: Target) -> Change:
    """For 20 days, half the stations have shown their own hollow, roof or shelter more than their area."""
    if not is_station(target):
        return None
    names = _some_stations(target, 0.5)

    def local(values: Numbers, table: Any) -> Numbers:
        stations = table["station"].tolist()
        noise = target.rng(table["valid_time"].max()).normal(0, 0.4, len(stations))
        size = 4 * target.severity * (2 * target.draws(stations) - 1 + noise)
        return biased(values, target.variable, size * table["station"].isin(names).to_numpy())

    return on_stations(target, _STATION_DAYS, local), f"local biases and noise at {len(names)} stations"


def satellite_artefact(target: Target) -> Change:
    """Failing detectors draw stripes, up to 50 K too cold, across the imagery."""
    if target.variable != "brightness_temperature" or target.form != "grid":
        return None
    depth = 50 * target.severity

    def stripe(field: Any) -> Any:
        values = values_of(field)
        lines = ((np.arange(values.shape[-2]) + target.seed % 8) % 8 == 0)[:, None]
        colder = np.where(lines, np.minimum(values, np.maximum(values - depth, 185)), values)
        return with_values(field, as_precise_as(colder, values))

    return target.rewrite(
        target.within(hours=_RADAR_HOURS), stripe
    ), f"every eighth line is {depth:.0f} K too cold"


KINDS = [
    *(kind_of("physics", change, whole_source=True) for change in (beam_blockage, attenuation, clutter)),
    kind_of("physics", gauge_undercatch),
    kind_of("physics", station_move, whole_source=True),
    kind_of("physics", satellite_artefact),
    kind_of("physics", poor_representativeness, whole_source=True),
]
