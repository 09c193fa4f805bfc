"""The simulator's cost, and its radar beside the seven real MRMS storms."""

from dataclasses import replace
from itertools import count

import numpy as np

from bench.measure import cpu_seconds, real_data, report, scratch_installation
from benchmark.forecasting.training.radar_cases import held_out_storms
from benchmark.readers.reading import Reading
from benchmark.simulator.plans import CELLS, HISTORY_DAYS, plan_event
from benchmark.simulator.remote import radar, radar_period
from benchmark.simulator.storms import Field
from benchmark.simulator.weather import Weather

EVENTS = 7
CELL_KM = 2


def simulated_storms() -> list[Field]:
    """Severe events of the two rain hazards, since the real storms were chosen for being severe."""
    plans = (plan_event(0, number) for number in range(1, 26))
    storms = []
    for plan in (plan for plan in plans if plan.hazard in ("severe_convection", "heavy_rain")):
        weather = Weather(replace(plan, severity="severe"))
        frames: list[Reading] = list(radar(weather, radar_period(weather, HISTORY_DAYS)))
        storms.append(np.array([f.payload for f in frames if f.header.variable == "precipitation_rate"]))
    return storms


def wettest_window(frames: Field) -> Field:
    """As large as the simulator's domain."""
    frames = np.nan_to_num(frames)
    total = frames.sum(axis=0)
    corners = [
        (y, x) for y in range(0, len(total) - CELLS + 1, 8) for x in range(0, len(total.T) - CELLS + 1, 8)
    ]
    y, x = max(corners, key=lambda at: total[at[0] : at[0] + CELLS, at[1] : at[1] + CELLS].sum())
    return frames[:, y : y + CELLS, x : x + CELLS]


def spectral_slope(frames: Field) -> float:
    """Of the radially averaged power of rain in decibels, over wavelengths of 8 to 100 km."""
    decibels = 10 * np.log10(np.maximum(frames, 0.1))
    taper = np.outer(np.hanning(CELLS), np.hanning(CELLS))
    power = (np.abs(np.fft.fft2((decibels - decibels.mean()) * taper)) ** 2).mean(axis=0)
    waves = np.fft.fftfreq(CELLS) * CELLS
    ring = np.hypot(waves[:, None], waves).round().astype(int).ravel()
    rings = np.arange(round(CELLS * CELL_KM / 100), CELLS * CELL_KM // 8 + 1)
    mean = np.bincount(ring, power.ravel())[rings] / np.bincount(ring)[rings]
    return float(np.polyfit(np.log(rings), np.log(mean), 1)[0])


def statistics(frames: Field) -> dict[str, float]:
    wet = frames[frames >= 0.1]
    found = {"Share of cells with rain": wet.size / frames.size}
    for level in (50, 90, 99):
        found[f"Percentile {level} of rain, mm/h"] = float(np.percentile(wet, level))
    found["Spectral slope"] = spectral_slope(frames)
    for threshold in (1, 8):
        for steps in (3, 6):
            before, after = frames[:-steps] >= threshold, frames[steps:] >= threshold
            name = f"Persistence CSI, {threshold} mm/h, {10 * steps} min"
            found[name] = (before & after).sum() / (before | after).sum()
    return found


def print_likeness() -> None:
    real = [statistics(wettest_window(storm.frames)) for storm in held_out_storms(real_data())]
    made = [statistics(frames) for frames in simulated_storms()]
    print(f"| Median (range) | MRMS, {len(real)} storms | Simulated, {len(made)} storms |")
    for name in real[0]:
        columns = ([storm[name] for storm in storms] for storms in (real, made))
        cells = (f"{np.median(values):.2f} ({min(values):.2f} to {max(values):.2f})" for values in columns)
        print("|", " | ".join([name, *cells]), "|")


def print_cost() -> None:
    with scratch_installation() as home:
        from benchmark.evidence.simulation import simulate

        def stored() -> int:
            return sum(file.stat().st_size for file in (home / "store").rglob("*") if file.is_file())

        simulate("warm", events=1, seed=1)
        before, numbers = stored(), count(1)
        seconds = cpu_seconds(lambda: simulate("timed", events=next(numbers), seed=0), repeats=EVENTS)
        report(f"One event with its ingest, median CPU time of {EVENTS}", seconds)
        print(f"Stored for one event, mean: {(stored() - before) / EVENTS / 1e6:.1f} MB")


def main() -> None:
    print_cost()
    print_likeness()
