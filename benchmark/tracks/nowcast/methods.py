"""Applies the rain-rate nowcasts to every gridded T1 question, from radar or from what can stand in for it."""

from datetime import timedelta
from typing import Literal

import cv2
import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.grid import Grid
from benchmark.forecasting import nowcast
from benchmark.forecasting.events import Event, within_radius
from benchmark.forecasting.history import spaced_indices
from benchmark.tracks.nowcast.convection import marked_cells
from benchmark.tracks.nowcast.probabilities import AskedEvent, GridQuestion
from benchmark.tracks.nowcast.radar import (
    Field,
    gives_rate,
    minutes_after,
    rate_of_reflectivity,
    rate_stack,
    resample,
)
from benchmark.tracks.nowcast.storm_tracks import forecast_tracks
from benchmark.tracks.short_term.sampling import valid_times

Method = Literal["persistence", "extrapolation", "probabilistic", "learned"]
NEEDS_OBSERVED_RAIN = (
    "a nowcast needs observed rain rate, reflectivity, a short accumulation, infrared or flashes"
)
# Round figures, not fitted.
_STAND_IN_RATES = (8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0, 96.0)
_TRUST_IN_STAND_IN_EVENT, _TRUST_IF_UNSEEN, _TRUST_IN_STAND_IN_SOURCE = 0.8, 0.1, 0.5
_FLASH_RATE, _FLASH_RADIUS_KM, _FLASH_STEP = 20.0, 6.0, timedelta(minutes=10)
_MODEL_ERROR_KM, _MODEL_SLACK_MINUTES = 14.0, 5
_COLD_CLOUD_K, _KELVIN_PER_DOUBLING = 240.0, 8.0
_OF_SPACED_FRAMES = ("precipitation_rate", "reflectivity", "storm_centre")
"""Nowcasts of these look at a frame every ten minutes. The frames between would only take memory."""


def rate_history(evidence: Evidence, question: GridQuestion) -> nowcast.RadarHistory:
    """Rain rates on the question's grid: measured by radar, or guessed from cloud tops or flashes."""
    grid = question.grid
    if evidence.variable == "lightning_flash" and evidence.newest.header.kind == "table" and grid.located:
        times = [evidence.newest.header.valid_time - back * _FLASH_STEP for back in (2, 1, 0)]
        struck = (marked_cells(evidence.pieces, grid, time - _FLASH_STEP, time) > 0 for time in times)
        frames = np.stack(
            [_FLASH_RATE * within_radius(marks, _FLASH_RADIUS_KM, grid.cell_km) for marks in struck]
        )
    else:
        infrared = evidence.variable == "brightness_temperature" and evidence.newest.header.kind == "grid"
        by_time = {
            piece.header.valid_time: piece
            for piece in evidence.pieces
            if infrared or gives_rate(piece.header)
        }
        if not by_time:
            raise Refusal(NEEDS_OBSERVED_RAIN)
        known = sorted(by_time)
        times = [
            t for t in known if minutes_after(t, known[-1]) <= nowcast.HISTORY_MINUTES + 1 or t in known[-2:]
        ]
        if question.variable in _OF_SPACED_FRAMES:
            times = [times[n] for n in spaced_indices([minutes_after(known[-1], t) for t in times])]
        pieces = [by_time[moment] for moment in times]
        if infrared:
            tops = np.stack([resample(piece.grid.to_numpy(), Grid.of(piece.grid), grid) for piece in pieces])
            frames = np.clip(2 ** np.minimum((_COLD_CLOUD_K - tops) / _KELVIN_PER_DOUBLING, 7) - 1, 0, None)
        else:
            frames = rate_stack(pieces, grid)
    # Frames stamped after the origin are taken as current.
    origin = max(question.origin, times[-1])
    return nowcast.RadarHistory(frames, [minutes_after(origin, moment) for moment in times], grid.cell_km)


def _rate_event(asked: AskedEvent, variable: str, history: nowcast.RadarHistory) -> tuple[Event, float]:
    """The rain-rate event that stands for the asked one, and how far to trust it against the floor.

    For hourly rain, lightning and reports it is the rate that has lately covered as much of the domain.
    """
    threshold, trust = asked.threshold, 1.0
    if variable == "reflectivity":
        threshold = float(rate_of_reflectivity(asked.threshold))
    elif variable != "precipitation_rate":
        peak = np.fmax.reduce(history.frames)
        covered = [
            within_radius(peak >= rate, asked.radius_km, history.cell_km).mean() for rate in _STAND_IN_RATES
        ]
        best = int(np.argmin(np.abs(np.array(covered) - asked.floor)))
        threshold = _STAND_IN_RATES[best]
        trust = _TRUST_IN_STAND_IN_EVENT * min(asked.floor / covered[best], 1) if covered[best] else 0.0
        trust = max(trust, _TRUST_IF_UNSEEN)
    return asked.model_copy(update={"threshold": threshold}).event, trust


def forecast(evidence: Evidence, question: GridQuestion, method: Method) -> Field:
    history = rate_history(evidence, question)
    floor = np.array([asked.floor for asked in question.events], np.float32)
    if question.variable == "storm_centre":
        values, trusts = forecast_tracks(history, question, method), (1.0,) * len(floor)
    else:
        events, trusts = zip(
            *(_rate_event(asked, question.variable, history) for asked in question.events), strict=True
        )
        floors = {} if method in ("persistence", "extrapolation") else {"floor": floor.tolist()}
        values = getattr(nowcast, method)(history, events, **floors)
    trust = np.array(trusts, np.float32) * (
        1 if evidence.source_kind == "radar" else _TRUST_IN_STAND_IN_SOURCE
    )
    if method in ("persistence", "extrapolation") or (trust == 1).all():
        return values
    return np.asarray(trust[:, None, None] * values + ((1 - trust) * floor)[:, None, None], np.float32)


def is_model_rain(evidence: Evidence) -> bool:
    header = evidence.newest.header
    return (header.kind, header.variable) == ("grid", "precipitation_rate") and header.issue_time is not None


def forecast_from_model(evidence: Evidence, question: GridQuestion) -> Field:
    """Reads each event off the newest run's rain, and spreads it over the distance by which a model errs."""
    run, grid = evidence.newest, question.grid
    if question.variable == "storm_centre":
        raise Refusal("storms are tracked on radar frames, not on a model's rain")
    if "time" not in run.grid.dims:
        raise Refusal("a model's rain needs several times to give a nowcast")
    leads = np.array([minutes_after(question.origin, time) for time in valid_times(run)])
    own, values = Grid.of(run.grid), run.grid.to_numpy()
    members = np.nan_to_num(values.reshape(-1, *values.shape[-3:]))
    now = resample(members[0, int(np.abs(leads).argmin())], own, grid)
    present = nowcast.RadarHistory(now[None], [0], grid.cell_km)
    sigma = [_MODEL_ERROR_KM / size for size in own.cell_km]
    answer = np.empty((len(question.events), *grid.shape), np.float32)
    for index, asked in enumerate(question.events):
        event, trust = _rate_event(asked, question.variable, present)
        inside = (leads >= event.start_minutes - _MODEL_SLACK_MINUTES) & (
            leads <= event.end_minutes + _MODEL_SLACK_MINUTES
        )
        if not inside.any():
            answer[index] = asked.floor
            continue
        fields = (
            members[:, inside].reshape(-1, *own.shape)
            if event.kind == "point"
            else members[:, inside].max(axis=1)
        )
        reached = np.mean(
            [within_radius(f >= event.threshold, event.radius_km, own.cell_km) for f in fields], axis=0
        )
        chance = cv2.GaussianBlur(reached.astype(np.float32), (0, 0), sigmaX=sigma[1], sigmaY=sigma[0])
        answer[index] = np.nan_to_num(
            trust * resample(chance, own, grid) + (1 - trust) * asked.floor, nan=asked.floor
        )
    return answer
