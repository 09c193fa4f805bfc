"""The T2 contracts that are scored by CRPS."""

from collections.abc import Iterator

import numpy as np

from benchmark.contracts.base import iso
from benchmark.contracts.task import Hazard, MetricSums, Score, Task
from benchmark.metrics.fss import fss_sums
from benchmark.metrics.sums import MeanSums
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission
from benchmark.tracks.short_term.distribution import Distribution, DistributionAnswer
from benchmark.tracks.short_term.observations import climatology, observed
from benchmark.tracks.short_term.posing import Outlook, outlooks
from benchmark.tracks.short_term.targets import Targets, Values

_MILD_DEGC = 12
_SMALLEST_SCALE = 0.1
_INTERVAL = np.array([0.1, 0.9])
_HAZARDS: dict[str, Hazard] = {
    "precipitation_amount": "heavy_rain",
    "wind_speed": "high_wind",
    "air_temperature_max": "heat",
    "air_temperature_min": "cold",
}


def hazard_of(outlook: Outlook) -> Hazard:
    return _HAZARDS.get(outlook.targets.variable) or (
        "heat" if outlook.raw.mean().mean() >= _MILD_DEGC else "cold"
    )


class CrpsContract(Contract[DistributionAnswer]):
    track = "T2"
    question_type = Targets
    answer_type = DistributionAnswer
    request = "Give a distribution"
    metric = "crps"

    def suits(self, outlook: Outlook) -> bool:
        return not outlook.targets.grid

    def pose(self, setting: Setting) -> Iterator[Task]:
        for outlook in filter(self.suits, outlooks(setting)):
            targets = outlook.targets
            window = f" over {targets.window_hours:g} h" if targets.window_hours else ""
            places = "every cell" if targets.grid else "every station"
            times = ", ".join(map(iso, targets.times))
            text = (
                f"{self.request} for {targets.variable}{window} ({targets.units}) at {places}, valid {times}."
            )
            yield self.task(setting, hazard_of(outlook), text, targets)

    def artifacts(self, answer: DistributionAnswer) -> tuple[str, ...]:
        return (answer.forecast,)

    def validate(self, task: Task, submission: Submission[DistributionAnswer]) -> None:
        forecast = submission.product(submission.answer.forecast, Distribution)
        if forecast.targets != task.asked(Targets):
            raise InvalidAnswer("the distribution was made for another task")
        if forecast.gaps:
            raise InvalidAnswer(f"the distribution has no value at {forecast.gaps} targets")

    def errors(self, forecast: Distribution, outcomes: Values) -> Values:
        return forecast.crps(outcomes)

    def score(self, task: Task, submission: Submission[DistributionAnswer] | None, setting: Setting) -> Score:
        targets, rules = task.asked(Targets), setting.protocol.short_term
        outcomes = observed(targets, setting.truth)
        if np.isnan(outcomes).all():  # On the Frontier, promised reports may never come.
            return Score(utility=0.0, floor=0.0, oracle=0.0)
        floors = (climatology(targets, time, setting.snapshot, rules) for time in targets.times)
        errors = floor_errors = np.array(
            [floor.crps(row) for floor, row in zip(floors, outcomes, strict=True)]
        )
        cases = {}
        if submission:
            forecast = submission.product(submission.answer.forecast, Distribution)
            errors = self.errors(forecast, outcomes)
            cases = _accuracy(forecast, outcomes) if self.metric == "crps" else {}
        labels = {"variable": targets.variable, **({"event": "grid"} if targets.grid else {})}
        metrics = [
            MetricSums.of(
                name, MeanSums.of(values[row]).as_dict(), **labels, lead_minutes=_minutes(targets, row)
            )
            for name, values in {self.metric: errors, **cases}.items()
            for row in range(len(targets.times))
        ]
        if submission and targets.grid and targets.quantity == "precipitation":
            for row, pair in enumerate(zip(forecast.mean(), outcomes, strict=True)):
                fields = [values.reshape(targets.grid.shape) for values in pair]
                sums = fss_sums(
                    *fields, threshold=rules.fss_threshold_mm, window=rules.fss_window_cells
                ).as_dict()
                event = {"threshold": rules.fss_threshold_mm, "lead_minutes": _minutes(targets, row)}
                metrics.append(MetricSums.of("fss", sums, **labels, **event))
        floor = -float(np.nanmean(floor_errors))
        utility = max(-float(np.nanmean(errors)), worst_crps(targets, floor, setting))
        return Score(utility=utility, floor=floor, oracle=0.0, metrics=tuple(metrics))

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return worst_crps(task.asked(Targets), floor.floor, setting)


def _minutes(targets: Targets, row: int) -> int:
    return round(targets.lead(targets.times[row]).total_seconds() / 60)


def worst_crps(targets: Targets, floor: float, setting: Setting) -> float:
    """The floor's CRPS counts as at least what climatology expects of itself, or a lucky floor made a crash cheap."""
    values = np.array(targets.climatology)
    expected = float(np.abs(values[:, None] - values).mean() / 2)
    return -setting.protocol.short_term.crps_cap * max(-floor, expected, _SMALLEST_SCALE)


def _accuracy(forecast: Distribution, outcomes: Values) -> dict[str, Values]:
    miss, bounds = forecast.mean() - outcomes, forecast.quantiles(_INTERVAL)
    inside = (bounds[..., 0] <= outcomes) & (outcomes <= bounds[..., 1])
    return {"mae": np.abs(miss), "rmse": miss**2, "coverage_80": np.where(np.isnan(outcomes), np.nan, inside)}


class StationDistribution(CrpsContract):
    quantity: str

    def suits(self, outlook: Outlook) -> bool:
        return super().suits(outlook) and outlook.targets.quantity == self.quantity


class Temperature(StationDistribution):
    name, title, quantity = "station-temperature", "Temperature at stations", "temperature"


class Precipitation(StationDistribution):
    name, title, quantity = "station-precipitation", "Precipitation at stations", "precipitation"


class Wind(StationDistribution):
    name, title, quantity = "station-wind", "Wind at stations", "wind"


class GridDistribution(CrpsContract):
    name, title = "grid-distribution", "A field on the model's grid"

    def suits(self, outlook: Outlook) -> bool:
        return outlook.targets.grid is not None


class ModelWeights(CrpsContract):
    name, title = "model-weights", "Weights for the models"
    request = "Weight the models with the blend tool, and submit that blend unchanged,"
    metric = "blend_crps"

    def suits(self, outlook: Outlook) -> bool:
        return super().suits(outlook) and len(outlook.raw.blend) > 1

    def validate(self, task: Task, submission: Submission[DistributionAnswer]) -> None:
        super().validate(task, submission)
        if submission.product(submission.answer.forecast, Distribution).steps != ("blend",):
            raise InvalidAnswer("this task takes a blend as the blend tool made it")


class Scenarios(CrpsContract):
    """Half of the score is the CRPS at each station, and half that of the mean over the stations."""

    name, title = "scenarios", "Scenarios for all stations"
    request = "Give at most five weighted scenarios, each one joint outcome,"
    metric = "scenario_crps"
    fewest_stations, most_members = 3, 5

    def suits(self, outlook: Outlook) -> bool:
        return len(outlook.targets.stations) >= self.fewest_stations

    def validate(self, task: Task, submission: Submission[DistributionAnswer]) -> None:
        super().validate(task, submission)
        members = submission.product(submission.answer.forecast, Distribution).members
        if members.shape[-1] > self.most_members or np.isnan(members).any():
            raise InvalidAnswer(
                f"give at most {self.most_members} scenarios, each with a value at every target"
            )

    def errors(self, forecast: Distribution, outcomes: Values) -> Values:
        shares = ~np.isnan(outcomes) / np.count_nonzero(~np.isnan(outcomes), axis=1, keepdims=True)
        members = (forecast.members * shares[..., None]).sum(axis=1, keepdims=True)
        overall = Distribution(forecast.targets, members, forecast.weights)
        return (
            forecast.crps(outcomes) + overall.crps(np.nansum(outcomes * shares, axis=1, keepdims=True))
        ) / 2
