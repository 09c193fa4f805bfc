"""Tools for T2: from model runs to a distribution."""

from typing import Annotated, Literal, cast

import numpy as np
from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.tools.memory import about_targets, recall
from agentrun.episode.tools.threats import threat_question
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.tracks.nowcast.gauges import GaugeRain
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.short_term.targets import Targets, targets_in
from benchmark.tracks.short_term.verification import Contribution, Horizon, Moments, past_moments
from benchmark.tracks.threats import ThreatProbabilities

Amount = Annotated[float, Field(ge=-1e4, le=1e4)]
Weight = Annotated[float, Field(ge=0, le=1e6)]


def _targets(work: Workspace) -> Targets:
    if work.task.track != "T2" and work.task.contract != GaugeRain.name:
        raise ToolError("this tool works on the targets of a T2 task")
    return targets_in(work.task.params)


def _buy_verification(work: Workspace, targets: Targets) -> None:
    """Past verification is worked out from the observations, so it comes with their price."""
    if work.snapshot.objects_of(targets.observed_by, targets.variable):
        work.buy(targets.observed_by)


class Blend(Record):
    forecasts: tuple[Name, ...] = Field(min_length=1, max_length=30, description="Fetched model runs.")
    weights: tuple[Weight, ...] = Field((), description="One for each; equal if left out.")


@tool(per_task=True)
def blend(work: Workspace, args: Blend) -> Json:
    """Reads model, ensemble and AI runs at the task's targets, and pools their members into a distribution."""
    targets, weights = _targets(work), args.weights or (1.0,) * len(args.forecasts)
    if len(weights) != len(args.forecasts) or not sum(weights):
        raise ToolError("give one weight for each forecast, and not all zero")
    runs = [work.get(name, Evidence) for name in args.forecasts]
    for name, run in zip(args.forecasts, runs, strict=True):
        if run.source_kind not in FORECAST_KINDS or run.variable != targets.variable:
            raise work.refusal(
                f"{name} is not a forecast of {targets.variable}",
                "Fetch that variable from a source of the kind model, ensemble or ai_model",
            )
    pooled = methods.blend([run.pieces for run in runs], weights, targets)
    used = [part.source for part in pooled.blend]
    inputs = [name for name, run in zip(args.forecasts, runs, strict=True) if run.source in used]
    return {**work.keep(pooled, inputs), "sources": used, "version": methods.VERSION}


class PastVerification(Record):
    sources: tuple[Name, ...] = Field(min_length=1, max_length=30)


def _skill(past: Moments) -> Json:
    count = float(past.pairs.sum())
    if not count:
        return {"count": 0, "bias": None, "rmse": None}
    rmse = np.sqrt(past.squared_residual().sum() / count)
    return {
        "count": round(count, 1),
        "bias": round(float(past.error.sum()) / count, 3),
        "rmse": round(float(rmse), 3),
    }


@tool(per_task=True)
def past_verification(work: Workspace, args: PastVerification) -> Json:
    """How each source has verified at the task's stations and leads: over the whole record, and recently.

    Rain's errors are in square roots of mm.
    """
    targets, forgetting, found = _targets(work), work.protocol.short_term.forgetting, {}
    _buy_verification(work, targets)
    for source in args.sources:
        work.buy(source)
        leads = [
            past_moments(work.snapshot, targets, t, [Contribution(source, 1.0)], forgetting)
            for t in targets.times
        ]
        found[source] = {
            name: _skill(Moments(*np.array([lead[name] for lead in leads]).sum(axis=0))) for name in leads[0]
        }
    return {"units": targets.units, "sources": found}


class FromRecord(Record):
    forecast: Name = Field(description="A distribution artifact.")
    record: Literal["recent", "whole", "memory"] = Field(
        "recent",
        description="recent follows a drifting bias. memory is this run's own, and needs no observations.",
    )


def _record(work: Workspace, forecast: Distribution, record: str) -> list[Moments]:
    targets = forecast.targets
    if record != "memory":
        _buy_verification(work, targets)
        return methods.history(forecast, work.snapshot, cast(Horizon, record), work.protocol.short_term)
    if not forecast.blend or not targets.stations:
        raise ToolError("the memory verifies blends of model runs at stations, and this is none", "not_found")
    sources = sorted(part.source for part in forecast.blend)
    request = {
        **about_targets(work, targets),
        "blend": forecast.blend,
        "model_version": ",".join(
            work.snapshot.objects_of(name, targets.variable)[-1].model_version for name in sources
        ),
    }
    if not (items := recall(work, request)["items"]):
        raise ToolError("the memory has too few verified days of this blend", "not_found")
    return [Moments(*np.array(item["moments"], float)) for item in items]


@tool()
def correct_bias(work: Workspace, args: FromRecord) -> Json:
    """Takes out the bias that this blend has shown at each station and lead."""
    forecast = work.get(args.forecast, Distribution)
    return work.keep(methods.correct_bias(forecast, _record(work, forecast, args.record)), [args.forecast])


@tool()
def calibrate(work: Workspace, args: FromRecord) -> Json:
    """Gives a distribution the spread that this blend's past errors call for."""
    forecast = work.get(args.forecast, Distribution)
    calibrated = methods.calibrate(forecast, _record(work, forecast, args.record), work.protocol.short_term)
    return work.keep(calibrated, [args.forecast])


class OfDistribution(Record):
    forecast: Name


@tool(since=2)
def add_usual_spread(work: Workspace, args: OfDistribution) -> Json:
    """Gives a distribution the spread of a typical model's errors. It needs no record, and so no observations."""
    forecast = work.get(args.forecast, Distribution)
    times, sites = forecast.targets.shape
    record = [Moments(*np.zeros((len(Moments._fields), sites)))] * times
    return work.keep(methods.calibrate(forecast, record, work.protocol.short_term), [args.forecast])


class Smooth(Record):
    forecast: Name
    radius_km: float = Field(30, gt=0, le=500)


@tool()
def smooth(work: Workspace, args: Smooth) -> Json:
    """Widens a distribution on a grid with the values of the cells around each."""
    return work.keep(methods.smooth(work.get(args.forecast, Distribution), args.radius_km), [args.forecast])


class Adjust(Record):
    forecast: Name
    shift: Amount = 0
    widen: float = Field(1, ge=0, le=20)
    add_spread: float = Field(0, ge=0, le=1000, description="A standard deviation, in the task's units.")


@tool()
def adjust_distribution(work: Workspace, args: Adjust) -> Json:
    """Shifts and widens a distribution. An amount of your own (shift, add_spread) makes the answer untraced."""
    adjusted = methods.adjust(work.get(args.forecast, Distribution), args.shift, args.widen, args.add_spread)
    return work.keep(adjusted, [args.forecast], traced=not (args.shift or args.add_spread))


class MakeScenarios(Record):
    forecast: Name
    count: int = Field(5, ge=1, le=5)
    coherence: float = Field(0.6, ge=0, le=1, description="1 if all stations err together; less if not.")


@tool()
def make_scenarios(work: Workspace, args: MakeScenarios) -> Json:
    """Turns a distribution into equally likely scenarios for all stations together, from low to high."""
    made = methods.scenarios(work.get(args.forecast, Distribution), args.count, args.coherence)
    return work.keep(made, [args.forecast])


@tool(per_task=True)
def threat_probabilities(work: Workspace, args: OfDistribution) -> Json:
    """Reads the probability of each of the task's threats off a distribution."""
    threats, forecast = threat_question(work).threats, work.get(args.forecast, Distribution)
    if forecast.targets != _targets(work):
        raise ToolError("that distribution was made for another task")
    chances = methods.exceedance(forecast, threats[0].threshold, threats[0].direction)[0]
    return work.keep(ThreatProbabilities.rounded(threats, chances.tolist()), [args.forecast])


class UploadDistribution(Record):
    members: list[list[list[Amount]]] = Field(
        description="By time, then station or cell: members or even quantiles."
    )
    weights: tuple[Weight, ...] = Field((), description="One for each member; equal if left out.")
    evidence: tuple[Name, ...] = Field((), max_length=50, description="The artifacts that it rests on.")


@tool(per_task=True)
def upload_distribution(work: Workspace, args: UploadDistribution) -> Json:
    """Makes an artifact of your own distribution or scenarios. An answer that uses it is marked untraced."""
    targets = _targets(work)
    sizes = {len(members) for row in args.members for members in row}
    if (
        [len(row) for row in args.members] != [targets.shape[1]] * targets.shape[0]
        or len(sizes) != 1
        or 0 in sizes
    ):
        raise ToolError(
            "members must be {} times by {} places by one number of members".format(*targets.shape)
        )
    members = np.array(args.members, float)
    weights = np.array(args.weights or [1.0] * members.shape[-1], float)
    if weights.shape != members.shape[-1:] or not weights.sum():
        raise ToolError("give one weight for each member, and not all zero")
    made = Distribution(targets, members, weights).changed("upload", members)
    return work.keep(made, work.existing(args.evidence), traced=False)
