"""A simulated station stream in which each of a memory's troubles happens at a known time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.contracts.base import derive_seed
from benchmark.contracts.errors import Refusal

FEWEST_DAYS, MOST_DAYS = 60, 1500
PHASES = ("settled", "version change", "regime shift", "return")
"""A quarter each. In the last, the first version of the model and the first regime are back."""
START = datetime(1991, 1, 1, 12, tzinfo=UTC)
_FAMILY = "simulated-stations-"
_STATIONS = ("SIM-A", "SIM-B")
_FAULT_EVERY, _FALSE_EVERY, _BURST, _REVISED_AFTER = 9, 17, 3, timedelta(days=4)
_FALSE_BY, _FAULT_BY = 10.0, 8.0
REPORT_LATENCY, _RUN_LATENCY = timedelta(hours=1), timedelta(hours=7)


@dataclass(frozen=True)
class Script:
    days: int
    seed: int = 0

    def __post_init__(self) -> None:
        if not FEWEST_DAYS <= self.days <= MOST_DAYS:
            raise Refusal(f"--station-days must be from {FEWEST_DAYS} to {MOST_DAYS:,}, not {self.days}")

    @property
    def family(self) -> str:
        return f"{_FAMILY}{self.days}-{self.seed}"

    @classmethod
    def of_family(cls, family: str) -> "Script | None":
        days, _, seed = family.removeprefix(_FAMILY).partition("-")
        return cls(int(days), int(seed)) if family.startswith(_FAMILY) else None

    def time(self, day: int) -> datetime:
        return START + timedelta(days=day)

    def phase(self, name: str) -> tuple[datetime, datetime]:
        """The first valid time in it, and the first after it."""
        n = PHASES.index(name)
        return self.time(n * self.days // 4), self.time((n + 1) * self.days // 4)

    @property
    def false_days(self) -> list[int]:
        """Their first reports are 10 K too warm, and revised four days later. Three in a row pass for a real change."""
        burst = 7 * self.days // 8
        return sorted({*range(_FALSE_EVERY - 5, self.days, _FALSE_EVERY), *range(burst, burst + _BURST)})


def _tables(script: Script) -> dict[str, pd.DataFrame]:
    random, day = np.random.default_rng(derive_seed("memory stream", script.seed)), np.arange(script.days)
    phase = np.searchsorted([n * script.days // 4 for n in (1, 2, 3)], day, side="right")
    weather = np.convolve(random.standard_normal(script.days + 5), 0.7 ** np.arange(6), "valid")
    truth = (10 + 2.5 * weather)[:, None] + random.standard_normal((script.days, len(_STATIONS)))
    upgraded, shift = np.isin(phase, (1, 2)), -7.0 * (phase == 2)
    shared = truth + 0.7 * random.standard_normal(truth.shape) + shift[:, None] + [1.0, -0.5]
    main = shared + np.where(upgraded, -3.0, 3.0)[:, None] + 0.6 * random.standard_normal(truth.shape)
    second = shared + 1.0 + 1.2 * random.standard_normal(truth.shape)
    faulty = day % _FAULT_EVERY == _FAULT_EVERY - 2  # A retired version is served by mistake.
    second += _FAULT_BY * faulty[:, None]
    false = np.isin(day, script.false_days)
    times = pd.DatetimeIndex([script.time(n) for n in day.tolist()])

    def table(values: np.ndarray, **columns: object) -> pd.DataFrame:
        fixed = {"valid_time": times, "variable": "air_temperature", "units": "degC", **columns}
        return pd.concat(
            pd.DataFrame({"station": name, "value": values[:, n].round(2), **fixed})
            for n, name in enumerate(_STATIONS)
        )

    issued, versions = times - timedelta(days=1), np.where(upgraded, "cycle-b", "cycle-a")
    revised = table(truth, revision=1, available_time=times + _REVISED_AFTER)
    return {
        "main": table(main, source="sim-main", issue_time=issued, model_version=versions),
        "second": table(
            second, source="sim-second", issue_time=issued, model_version=np.where(faulty, "v1", "v2")
        ),
        "reports": table(truth + _FALSE_BY * false[:, None]),
        "revised": revised[np.tile(false, len(_STATIONS))],
    }


def write_tables(script: Script, folder: Path) -> None:
    """Tidy tables. The first reports carry no time of arrival, and take `REPORT_LATENCY`."""
    for part, rows in _tables(script).items():
        stamps = {"available_time": rows["issue_time"] + _RUN_LATENCY} if "issue_time" in rows else {}
        rows.assign(**stamps).to_csv(folder / f"{part}.csv", index=False)
