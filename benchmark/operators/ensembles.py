"""Change in several models, by scenario. Each model has one vote, however many runs it has."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from benchmark.contracts.base import Record
from benchmark.operators.results import Result
from benchmark.operators.series import CannotCompute, Yearly

LEAST_COVERAGE = 0.8


class Spread(Record):
    scenario: str
    models: int
    models_left_out: int
    median: float
    lower_quartile: float
    upper_quartile: float
    median_percent: float | None
    median_value: float
    agreeing: int
    agreement_percent: float
    """Models whose change has the sign of the median."""
    direction: Literal["increasing", "decreasing"]
    changes: dict[str, float]


class MultiModel(Result):
    base_start_year: int
    base_end_year: int
    scenarios: list[Spread]


def _mean(run: Yearly, span: tuple[int, int]) -> float:
    values = run.between(*span).values
    return float(values.mean()) if len(values) >= LEAST_COVERAGE * (span[1] - span[0] + 1) else np.nan


def multi_model(
    runs: Mapping[str, Mapping[str, Sequence[Yearly]]], *, period: tuple[int, int], base: tuple[int, int]
) -> MultiModel:
    """`runs[scenario][model]` are that model's runs. A run needs 80% of the years of both periods."""
    spreads, units = [], ""
    for scenario, models in sorted(runs.items()):
        means = {}
        for model, members in models.items():
            pairs = np.array([(_mean(run, period), _mean(run, base)) for run in members])
            units, whole = members[0].units, pairs[np.isfinite(pairs).all(axis=1)]
            if len(whole):
                means[model] = whole.mean(axis=0)
        if len(means) < 2:
            continue
        later, earlier = np.array(list(means.values())).T
        change = later - earlier
        lower, median, upper = np.quantile(change, [0.25, 0.5, 0.75])
        agreeing, relative = int(((change >= 0) == (median >= 0)).sum()), units == "mm" and earlier.all()
        spread = Spread(
            scenario=scenario,
            models=len(means),
            models_left_out=len(models) - len(means),
            median=median,
            lower_quartile=lower,
            upper_quartile=upper,
            median_percent=np.median(100 * change / earlier) if relative else None,
            median_value=np.median(later),
            agreeing=agreeing,
            agreement_percent=100 * agreeing / len(means),
            direction="increasing" if median >= 0 else "decreasing",
            changes=dict(zip(means, change.tolist(), strict=True)),
        )
        spreads.append(spread)
    if not spreads:
        raise CannotCompute("This needs two models that cover both periods.", "few_models", needed=2)
    return MultiModel(
        units=units,
        start_year=period[0],
        end_year=period[1],
        years=period[1] - period[0] + 1,
        base_start_year=base[0],
        base_end_year=base[1],
        scenarios=spreads,
    )
