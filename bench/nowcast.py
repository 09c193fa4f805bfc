"""The nowcast tools on the seven MRMS storms: their skill, and their speed beside pysteps."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from bench.measure import Unavailable, cpu_seconds, real_data, report
from benchmark.forecasting import nowcast
from benchmark.forecasting.advection import advect
from benchmark.forecasting.events import Event, observe
from benchmark.forecasting.history import Field, RadarHistory
from benchmark.forecasting.motion import estimate_motion
from benchmark.forecasting.training.radar_cases import RadarCase, held_out_storms
from benchmark.metrics.brier import BrierSums, brier_sums
from benchmark.metrics.contingency import ContingencySums, contingency_sums

ORIGIN = 8
THRESHOLDS = (1, 8, 16)
EVENTS = [Event("point", level, lead, lead) for lead in (30, 60, 90, 120) for level in THRESHOLDS] + [
    Event("neighbourhood", level, start, end, 20)
    for start, end in ((0, 30), (0, 60), (60, 120))
    for level in THRESHOLDS
]


def import_pysteps() -> ModuleType:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints on import
            import pysteps
    except ImportError as error:
        raise Unavailable("pysteps is not installed") from error
    return pysteps


def frequencies(history: RadarHistory, events: list[Event]) -> list[float]:
    """A floor for each event: how often it held over the covered cells of the newest frame."""
    covered = ~np.isnan(history.frames[-1])
    return [float(field[covered].mean()) for field in nowcast.persistence(history, events)]


def print_skill(storms: list[RadarCase]) -> None:
    tools = ("persistence", "extrapolation", "probabilistic", "learned")
    sums = {(event, tool): BrierSums() for event in EVENTS for tool in tools}
    for storm in storms:
        history = storm.history(ORIGIN)
        floor = frequencies(history, EVENTS)
        truth = [observe(e, storm.frames, storm.minutes_from(ORIGIN), cell_km=storm.cell_km) for e in EVENTS]
        for tool in tools:
            options = {"floor": floor} if tool in ("probabilistic", "learned") else {}
            forecast = getattr(nowcast, tool)(history, EVENTS, **options)
            for event, probability, outcome in zip(EVENTS, forecast, truth, strict=True):
                sums[event, tool] += brier_sums(probability, outcome)
    print(f"{'Pooled Brier skill':38}", *(f"{tool:>13}" for tool in tools))
    for event in EVENTS:
        name = f"{event.kind}, {event.start_minutes}-{event.end_minutes} min, {event.threshold} mm/h"
        print(f"{name:38}", *(f"{sums[event, tool].skill:13.3f}" for tool in tools))


def peer_input(storm: RadarCase) -> Field:
    """The last three frames in decibels, as in pysteps' own examples."""
    rain = np.nan_to_num(storm.frames[ORIGIN - 2 : ORIGIN + 1]).astype(np.float64)
    return np.where(rain >= 0.1, 10 * np.log10(np.maximum(rain, 0.1)), -15)


def compare_extrapolation(storms: list[RadarCase], pysteps: ModuleType) -> None:
    def ours(storm: RadarCase) -> Field:
        history = storm.history(ORIGIN)
        return advect(history.frames[-1], estimate_motion(history), range(10, 121, 10))

    def theirs(storm: RadarCase) -> Field:
        velocity = pysteps.motion.get_method("LK")(peer_input(storm))
        return pysteps.nowcasts.get_method("extrapolation")(np.nan_to_num(storm.frames[ORIGIN]), velocity, 12)

    def measure(method: Callable[[RadarCase], Field]) -> tuple[float, float | None]:
        method(storms[0])
        forecasts: list[Field] = []
        seconds = cpu_seconds(lambda: forecasts.extend(method(storm)[5].copy() for storm in storms))
        table = ContingencySums()
        for storm, forecast in zip(storms, forecasts, strict=True):
            table += contingency_sums(np.nan_to_num(forecast), storm.frames[ORIGIN + 6], threshold=8)
        return seconds / len(storms), table.csi

    (seconds, csi), (peer_seconds, peer_csi) = measure(ours), measure(theirs)
    report("Motion and 12 steps of extrapolation, a storm", seconds, "pysteps", peer_seconds)
    print(f"  pooled CSI at 8 mm/h and 60 min: {csi:.3f}; pysteps {peer_csi:.3f}")


def compare_probabilistic(storm: RadarCase, pysteps: ModuleType) -> None:
    def steps() -> None:
        decibels = peer_input(storm)
        velocity = pysteps.motion.get_method("LK")(decibels)
        with contextlib.redirect_stdout(io.StringIO()):
            pysteps.nowcasts.get_method("steps")(
                decibels, velocity, 6, n_ens_members=12, precip_thr=-10, kmperpixel=2, timestep=10, seed=0
            )

    peer_seconds = cpu_seconds(steps)
    history = storm.history(ORIGIN)
    same_steps = [Event("point", 8, lead, lead) for lead in range(10, 61, 10)]
    for tool in (nowcast.probabilistic, nowcast.learned):
        for name, events in (("6 steps at 8 mm/h", same_steps), ("all 21 default events", EVENTS)):
            work = partial(tool, history, events, floor=frequencies(history, events))
            work()
            seconds = cpu_seconds(work, repeats=5)
            report(f"{tool.__name__}, {name}", seconds, "12-member STEPS, 6 steps", peer_seconds)


def main() -> None:
    storms = list(held_out_storms(real_data()))
    print_skill(storms)
    pysteps = import_pysteps()
    compare_extrapolation(storms, pysteps)
    compare_probabilistic(storms[1], pysteps)
