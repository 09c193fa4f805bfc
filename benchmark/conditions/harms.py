"""What protocol 2's faults do to a series. They change values only, so that no listing shows them."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.faults.forecasts import on_runs
from benchmark.faults.kind import Change, Target, as_precise_as, biased
from benchmark.faults.physics import is_radar, is_station, on_rates, on_stations, rainiest_azimuth
from benchmark.faults.twin import Edit
from benchmark.quality import polar
from benchmark.quality.edits import Numbers, made_at, values_of, with_values

_LEAST_CLOCK_ERROR_FRAMES = 4
_DAY = 86_400


def _warped(values: Numbers, matrix: Numbers) -> Numbers:
    """Each field moved. What comes in from outside mirrors the edge, and the coverage stays where it was."""
    fields = np.nan_to_num(values).astype(np.float32).reshape(-1, *values.shape[-2:])
    size = (values.shape[-1], values.shape[-2])
    moved = [
        cv2.warpAffine(f, matrix, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
        for f in fields
    ]
    return np.where(np.isnan(values), np.nan, np.reshape(moved, values.shape))


def _turned(values: Numbers, degrees: float) -> Numbers:
    centre = ((values.shape[-1] - 1) / 2, (values.shape[-2] - 1) / 2)
    return _warped(values, cv2.getRotationMatrix2D(centre, degrees, 1))


def calibration_error(target: Target) -> Change:
    """The radar reads 8 to 14 dB too high or too low."""
    if not is_radar(target):
        return None
    decibels = 14 * target.severity * target.sign()
    return on_rates(target, lambda rate, _: rate * 10 ** (decibels / 16)), f"it reads {decibels:+.0f} dB"


def azimuth_error(target: Target) -> Change:
    """The antenna's north is off by 45 to 75 degrees, which turns the whole picture."""
    if not is_radar(target):
        return None
    degrees = 75 * target.severity * target.sign()
    return on_rates(
        target, lambda rate, _: _turned(rate, degrees)
    ), f"the picture is turned by {degrees:+.0f} degrees"


def second_trip_echo(target: Target) -> Change:
    """Storms beyond the radar's range are folded into its picture, where they look like rain."""
    if not is_radar(target):
        return None
    angle, gain = target.rng().uniform(0, 2 * np.pi), 0.4 + target.severity

    def fold(rate: Numbers, piece: Piece) -> Numbers:
        reach = 0.4 * min(rate.shape)
        ghost = np.roll(
            np.nan_to_num(rate), (round(reach * np.sin(angle)), round(reach * np.cos(angle))), (0, 1)
        )
        return np.maximum(rate, gain * ghost)

    return on_rates(target, fold), "false storms are folded in"


def beam_blockage(target: Target) -> Change:
    """An obstacle shades a sector of 100 to 160 degrees that has rain in it."""
    if not is_radar(target):
        return None
    centre, width = rainiest_azimuth(target), 160 * target.severity
    start, end = (centre - width / 2) % 360, (centre + width / 2) % 360
    edit = on_rates(target, lambda rate, _: np.where(polar.sector(rate.shape, start, end), 0.03 * rate, rate))
    return edit, f"the rain from {start:.0f} to {end:.0f} degrees is lost"


def clock_error(target: Target) -> Change:
    """Frames that are 50 to 90 minutes old go out under the present time."""
    if not is_radar(target):
        return None
    frames = target.within(hours=4)
    lag = min(
        round(90 * 60 * target.severity / target.cadence.total_seconds()),
        len(frames) - _LEAST_CLOCK_ERROR_FRAMES - 1,
    )
    if lag * target.cadence.total_seconds() < 45 * 60:
        return None
    late = [
        now.changed(f"{target.step} {then.header.sha256}", lambda _, then=then: then.load())  # type: ignore[misc]
        for now, then in zip(frames[lag:], frames, strict=False)
    ]
    return Edit.replacing(frames[lag:], late), f"its frames are {lag * target.cadence} old"


def misplaced_storms(target: Target) -> Change:
    """The rapid model started from bad radar data: its storms are a third of the domain away, and too strong."""
    if not target.is_forecast or target.form != "grid":
        return None
    angle, cells = (
        target.rng().uniform(0, 2 * np.pi),
        0.45 * target.severity * min(values_of(target.newest.grid).shape[-2:]),
    )
    matrix = np.array([[1, 0, cells * np.sin(angle)], [0, 1, cells * np.cos(angle)]])
    edit = on_runs(target, target.last(2), lambda values, _: _warped(values, matrix) * (1 + target.severity))
    return edit, "the storms of the last two runs are misplaced"


def _derailed(target: Target, runs: int, error: Callable[[int, int], float]) -> Edit:
    """Adds `error(day of issue, day of lead)` to the last runs, in the sizes of `biased`. Days count from 1970."""

    def changed(piece: Piece) -> Piece:
        issued = int(made_at(piece.header).timestamp() // _DAY)

        def transform(payload: Any) -> Any:
            values, table = values_of(payload), piece.header.kind == "table"
            if table or "time" in payload.dims:
                seconds = payload["valid_time" if table else "time"].to_numpy().astype("M8[s]").astype(int)
            else:
                seconds = np.array([piece.header.valid_time.timestamp()])
            leads = np.ceil(seconds / _DAY).astype(int) - issued
            by_lead = {lead: error(issued, lead) for lead in set(leads.tolist())}
            sizes = target.severity * np.array([by_lead[lead] for lead in leads.tolist()])
            changed = biased(values, target.variable, sizes if table else sizes[:, None, None])
            return with_values(payload, as_precise_as(changed.reshape(values.shape), values))

        return piece.changed(target.step, transform)

    pieces = [piece for piece in target.last(runs) if piece.header.part != "spread"]
    return Edit.replacing(pieces, [changed(piece) for piece in pieces])


def _swing(target: Target, *occasion: int) -> float:
    draw = target.rng("swing", *occasion)
    return float(draw.choice([-1, 1]) * draw.uniform(0.6, 1.2))


def bad_analysis(target: Target) -> Change:
    """Several models share faulty analyses, so their last two runs bring air masses that never come: 3 to 8 K off."""
    if not target.is_forecast:
        return None
    return _derailed(
        target, 2, lambda issued, lead: 7 * _swing(target, issued, lead)
    ), "the last two runs are derailed"


def model_upgrade(target: Target) -> Change:
    """A changed component that several models share amplifies the weather: little at first, and up to 10 K later."""
    if not target.is_forecast:
        return None

    def error(issued: int, lead: int) -> float:
        return (3.0 if lead <= 1 else 8.0) * _swing(target, issued + lead)

    return _derailed(target, 3, error), "the errors of the last three runs grow with the lead"


def past_outage(target: Target) -> Change:
    """A model ran with a fault for some days, which is mended now but still spoils its record."""
    if not target.is_forecast or len(target.cycles) < 6:
        return None
    size, mended = 12 * target.severity * target.sign(), target.cycles[-2]
    spoilt = [piece for piece in target.last(8) if (piece.header.issue_time or mended) < mended]
    edit = on_runs(target, spoilt, lambda values, _: biased(values, target.variable, size))
    return edit, f"a bias of size {size:+.1f} in six earlier runs"


def sensor_drift(target: Target) -> Change:
    """For five days the whole network has read 5 to 9 K off, so sound models seem biased."""
    if not is_station(target):
        return None
    size = 9 * target.severity * target.sign()

    def drift(values: Numbers, table: Any) -> Numbers:
        return biased(values, target.variable, size)

    return on_stations(target, 5, drift), f"a bias of size {size:+.1f} for five days"
