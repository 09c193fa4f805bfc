"""What every operator's result says about the years behind it."""

from typing import Any

from benchmark.contracts.base import Record
from benchmark.operators.series import Yearly

Z_95 = 1.959963984540054


class Result(Record):
    units: str
    start_year: int
    end_year: int
    years: int
    years_left_out: int = 0
    confidence_percent: int = 95
    early_end_year: int | None = None
    early_mean: float | None = None
    late_start_year: int | None = None
    late_mean: float | None = None
    """The means of the first and the last ten years, or of the halves of a shorter span."""
    series: list[tuple[int, float]] = []


def basis(data: Yearly) -> dict[str, Any]:
    found: dict[str, Any] = {
        "units": data.units,
        "start_year": int(data.years[0]),
        "end_year": int(data.years[-1]),
        "years": len(data.years),
        "years_left_out": len(data.left_out),
        "series": list(zip(data.years.tolist(), data.values.round(4).tolist(), strict=True)),
    }
    if part := min(10, len(data.years) // 2):
        found |= {"early_end_year": int(data.years[part - 1]), "early_mean": data.values[:part].mean()}
        found |= {"late_start_year": int(data.years[-part]), "late_mean": data.values[-part:].mean()}
    return found
