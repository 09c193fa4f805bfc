"""The last hour's rain at given places, from gauges of which some are really broken."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmark.contracts.base import Record, iso
from benchmark.contracts.evidence import Piece
from benchmark.contracts.grid import KM_PER_DEGREE
from benchmark.contracts.memo import Memo
from benchmark.contracts.snapshot import Cube, Holdings, Truth
from benchmark.contracts.task import Conditions, MetricSums, Score, Task
from benchmark.metrics.crps import crps_of_sample
from benchmark.metrics.sums import MeanSums
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission
from benchmark.tracks.short_term.distribution import Distribution, DistributionAnswer
from benchmark.tracks.short_term.distributions import worst_crps
from benchmark.tracks.short_term.targets import Targets, Values

TRUTH, RECORD, HINDSIGHT = "reference-radar", "gauge-record", "gauge-hindsight"
"""A cube's sources for this contract, beside its groups of gauges. Only the record can be bought."""
AMOUNT, ERROR, FLAGGED = "precipitation_amount", "gauge_error", "flagged_amount"
NATURAL = "natural"
"""The fault of every such task: nothing is injected."""
TRUTH_DELAY = timedelta(days=1)
"""When the reference radar is taken to be known. The record and a memory both wait for it."""
LARGEST_MISS = 3.0
"""Of a gauge against radar, in square roots of mm, so that one wild report does not stand for weeks."""
Method = Literal["median", "mean"]
_PLACES, _GROUPS_NAMED = 4, 12
_LEVELS = (np.arange(50) + 0.5) / 50
_SPREAD, _SPREAD_A_KM, _SPREAD_A_ROOT_MM = 0.2, 0.02, 0.1
"""In square roots of mm. They did best on the training split of real-1."""
_climatologies: Memo[tuple[float, ...]] = Memo(8)


class GaugeQuestion(Record):
    basis: Targets
    groups: dict[str, dict[str, tuple[float, float]]]
    """The nearest sources that reported in this hour, with each gauge's longitude and latitude."""


def kilometres(longitude: Any, latitude: Any, from_longitude: Any, from_latitude: Any) -> Values:
    east = (np.asarray(longitude) - from_longitude) * np.cos(np.radians(from_latitude))
    return np.asarray(KM_PER_DEGREE * np.hypot(east, np.asarray(latitude) - from_latitude))


def decision_times(cube: Cube) -> list[datetime]:
    """As the reports of each verified hour arrive."""
    truth = cube.truth()
    hours = {item.valid_time for item in truth.objects_of(TRUTH, AMOUNT)}
    reports = (item for item in truth.objects_of(RECORD, ERROR) if item.valid_time in hours)
    return [item.available_time for item in reports if item.available_time]


def table_at(holdings: Holdings, source: str, variable: str, hour: datetime) -> pd.DataFrame:
    found = next(
        (item for item in reversed(holdings.objects_of(source, variable)) if item.valid_time == hour), None
    )
    empty = pd.DataFrame(columns=["value", "longitude", "latitude"])
    return Piece.of(holdings, found).table.set_index("station") if found else empty


def _climatology(truth: Truth) -> tuple[float, ...]:
    def quantiles() -> tuple[float, ...]:
        values = [Piece.of(truth, item).table["value"] for item in truth.objects_of(TRUTH, AMOUNT)]
        return tuple(np.quantile(np.concatenate(values), (np.arange(19) + 0.5) / 19).round(2).tolist())

    return _climatologies.get(truth.prefix(TRUTH, AMOUNT).key, quantiles)


def estimate(
    targets: Targets, reports: pd.DataFrame, weights: Mapping[str, float], method: Method, nearest: int
) -> Distribution:
    """At each place, the nearest gauges' weighted median or mean, with a spread that grows with distance and rain."""
    trust = reports["station"].map(lambda name: weights.get(name, 1.0)).to_numpy(float)
    roots, members = np.sqrt(reports["value"].clip(lower=0).to_numpy(float)), []
    for position in targets.positions:
        assert position
        distances = kilometres(reports["longitude"], reports["latitude"], *position)
        used = [row for row in np.argsort(distances) if trust[row] > 0][:nearest]
        if not used:
            members.append(np.quantile(targets.climatology, _LEVELS))
            continue
        shares = trust[used] / (1 + distances[used])
        centre = np.average(roots[used], weights=shares) if method == "mean" else _median(roots[used], shares)
        spread = (
            _SPREAD + _SPREAD_A_KM * np.average(distances[used], weights=shares) + _SPREAD_A_ROOT_MM * centre
        )
        members.append(np.maximum(centre + spread * ndtri(_LEVELS), 0) ** 2)
    made = Distribution(targets, np.array([members]), np.ones(len(_LEVELS)))
    return made.changed("estimate_from_gauges", made.members)


def _median(values: Values, weights: Values) -> float:
    order = np.argsort(values)
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return float(np.interp(0.5, middles, values[order]))


class GaugeRain(Contract[DistributionAnswer]):
    name, track, title = "gauge-rain", "T1", "Rain between gauges"
    protocols = (2,)
    question_type = GaugeQuestion
    answer_type = DistributionAnswer

    def pose(self, setting: Setting) -> Iterator[Task]:
        snapshot, truth = setting.snapshot, setting.truth
        record = snapshot.objects_of(RECORD, ERROR)
        if not record or snapshot.decision_time - (hour := record[-1].valid_time) > timedelta(minutes=30):
            return
        cells = table_at(truth, TRUTH, AMOUNT, hour)
        if len(cells) < _PLACES:
            return
        cells = cells.sample(_PLACES, random_state=setting.secret_seed(self.name) % 2**32).sort_index()
        reported = {
            source: table
            for source, variable in snapshot.series()
            if variable == AMOUNT and len(table := table_at(snapshot, source, AMOUNT, hour))
        }
        targets = Targets(
            variable=AMOUNT,
            units="mm",
            window_hours=1,
            origin=hour,
            times=(hour,),
            observed_by=TRUTH,
            stations=tuple(cells.index),
            positions=tuple(_positions(cells).values()),
            climatology=_climatology(truth),
        )
        groups = {source: _positions(reported[source]) for source in _nearest_groups(reported, cells)}
        text = (
            f"{self.title}: give a distribution for the rain (mm) in the hour to {iso(hour)} at each place. "
            f"Some gauges are broken. `{RECORD}` gives each one's past error, in square roots of mm."
        )
        task = self.task(setting, "heavy_rain", text, GaugeQuestion(basis=targets, groups=groups))
        flagged = table_at(truth, HINDSIGHT, FLAGGED, hour).index
        hidden = Conditions(
            seed=0,
            state="faulty",
            fault=NATURAL,
            series=tuple((source, AMOUNT) for source, gauges in groups.items() if flagged.isin(gauges).any()),
            terms={
                "sign": "an algorithm flagged one of its gauges",
                "errors": table_at(truth, HINDSIGHT, ERROR, hour)["value"].to_dict(),
            },
        )
        yield task.model_copy(update={"hidden": hidden})

    def artifacts(self, answer: DistributionAnswer) -> tuple[str, ...]:
        return (answer.forecast,)

    def validate(self, task: Task, submission: Submission[DistributionAnswer]) -> None:
        forecast = submission.product(submission.answer.forecast, Distribution)
        if forecast.targets != task.asked(GaugeQuestion).basis:
            raise InvalidAnswer("the distribution was made for another task")
        if forecast.gaps:
            raise InvalidAnswer(f"the distribution has no value at {forecast.gaps} places")

    def score(self, task: Task, submission: Submission[DistributionAnswer] | None, setting: Setting) -> Score:
        targets = task.asked(GaugeQuestion).basis
        outcomes = (
            table_at(setting.truth, TRUTH, AMOUNT, targets.origin)
            .loc[list(targets.stations), "value"]
            .to_numpy()
        )
        errors = floor_errors = crps_of_sample(np.array(targets.climatology), outcomes)
        if submission:
            errors = submission.product(submission.answer.forecast, Distribution).crps(outcomes[None])[0]
        floor = -float(floor_errors.mean())
        return Score(
            utility=max(-float(errors.mean()), worst_crps(targets, floor, setting)),
            floor=floor,
            oracle=0.0,
            metrics=(MetricSums.of("crps", MeanSums.of(errors).as_dict(), event="gauges", variable=AMOUNT),),
        )

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return worst_crps(task.asked(GaugeQuestion).basis, floor.floor, setting)


def _positions(table: pd.DataFrame) -> dict[str, tuple[float, float]]:
    rounded = table[["longitude", "latitude"]].round(4)
    return {str(name): (east, north) for name, east, north in rounded.itertuples()}


def _nearest_groups(reported: Mapping[str, pd.DataFrame], cells: pd.DataFrame) -> Sequence[str]:
    """Each place's nearest, then each one's second nearest, and so on."""

    def ranked(longitude: float, latitude: float) -> list[str]:
        return sorted(
            reported,
            key=lambda name: kilometres(
                reported[name]["longitude"], reported[name]["latitude"], longitude, latitude
            ).min(),
        )

    in_turn = zip(*(ranked(*position) for position in _positions(cells).values()), strict=True)
    return list(dict.fromkeys(name for rank in in_turn for name in rank))[:_GROUPS_NAMED]
