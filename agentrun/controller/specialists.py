"""The specialists. They gather, weigh and write; what to buy and when to stop is the controller's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Any

from agentrun.agents.hand import Hand
from agentrun.agents.plays import play_for
from agentrun.agents.plays.nowcast import HISTORY_HOURS
from agentrun.agents.screening import QualityScreen
from agentrun.episode.interface import EpisodeInterface, Json, ToolError

LEARNED_TRACKS = ("T1", "T2")
_FRAMES = ("precipitation_rate", "reflectivity", "lightning_flash", "brightness_temperature")
_PAST_RUNS_HOURS, _PAST_REPORTS_HOURS = 48, 36
_SMALLEST_ERROR, _SMALLEST_SPREAD = 0.05, 1.0


@dataclass
class Dossier:
    """What is known of one source. Nothing in it names the source, so a fit carries over to unseen ones."""

    kind: str
    rank: int
    age_minutes: float
    signs: dict[str, float] = field(default_factory=dict)
    """Empty until it is inspected."""
    usable: bool = True


class Desk(Hand):
    """A hand that remembers what it has screened, and puts the arbiter's weights into a play's blend."""

    def __init__(self, episode: EpisodeInterface, *, screened: bool) -> None:
        super().__init__(episode, QualityScreen() if screened else None)
        self.play = play_for(self)
        self.asked: Json = self.params.get("basis") or self.params
        self.errors: dict[str, float] = {}
        self.confidence: float | None = None
        self.evidence: dict[tuple[str, str], Json | None] = {}
        self.reports: list[Json] = []

    def fetch(self, source: str, variable: str, **options: Any) -> Json | None:
        if self.task["track"] not in LEARNED_TRACKS:
            return super().fetch(source, variable, **options)
        if (source, variable) not in self.evidence:
            self.evidence[source, variable] = super().fetch(source, variable, **options)
            self.sources[source]["bought"] |= self.evidence[source, variable] is not None
        return self.evidence[source, variable]

    def attempt(self, tool: str, /, **arguments: Any) -> Json | None:
        if tool == "blend" and not arguments.get("weights"):
            source_of = {found["artifact"]: key[0] for key, found in self.evidence.items() if found}
            arguments["weights"] = arbitrate(self.errors, [source_of[run] for run in arguments["forecasts"]])
        elif tool == "past_verification" and self.errors.keys() >= set(arguments["sources"]):
            return None  # The arbiter already has it.
        result = super().attempt(tool, **arguments)
        if tool == "check_quality" and result:
            self.reports.append(result)
        return result

    def submit(self, answer: Json, confidence: float | None = None) -> None:
        super().submit(answer, self.confidence)

    def variable(self, source: str) -> str:
        if self.task["track"] == "T2":
            return str(self.asked["variable"])
        own = (self.asked["source_variable"],) if source == self.asked["source"] else ()
        return next(name for name in (*own, *_FRAMES) if name in self.variables(source))

    def dossier(self, source: str, rank: int) -> Dossier:
        age = self.variables(source)[self.variable(source)]["age_minutes"]
        return Dossier(self.sources[source]["kind"], rank, age)

    def dossiers(self) -> dict[str, Dossier]:
        return {source: self.dossier(source, rank) for rank, source in enumerate(self.play.relevant(self))}

    @property
    def verifier(self) -> str | None:
        """The stations that a T2 task's runs are verified against."""
        if self.task["track"] != "T2" or self.asked["grid"]:
            return None
        source: str = self.asked["observed_by"]
        return source if self.asked["variable"] in self.variables(source) else None


def arbitrate(errors: Mapping[str, float], sources: list[str]) -> list[float]:
    """Forecast arbitration: the inverse of squared error, or equal weights unless all have a record."""
    if len(sources) < 2 or not errors.keys() >= set(sources):
        return []
    return [round(1 / max(errors[source], _SMALLEST_ERROR) ** 2, 6) + 1e-6 for source in sources]


def _quality_signs(reports: list[Json]) -> dict[str, float]:
    if not reports:
        return {}
    findings = [finding for report in reports for finding in report["findings"]]
    signs = {name: value for report in reversed(reports) for name, value in report["indicators"].items()}
    signs |= {f"size_of_{name}": abs(signs[name]) for name in ("run_change", "shadow_edge") if name in signs}
    proved = sum(finding["grade"] != "suspect" for finding in findings)
    return {**signs, "proved": proved, "suspected": len(findings) - proved, "mended": len(reports) - 1}


def inspect(desk: Desk, source: str, dossier: Dossier) -> None:
    """Observation QC: fetches as the play would, checks, and mends."""
    before = len(desk.reports)
    options = {"hours": HISTORY_HOURS} if desk.task["track"] == "T1" else {}
    dossier.usable = desk.fetch(source, desk.variable(source), **options) is not None
    dossier.signs = {"usable": float(dossier.usable), **_quality_signs(desk.reports[before:])}


def preview(desk: Desk, source: str, dossier: Dossier) -> None:
    """How far a run departs from climatology, which tells how much there is to win over the floor."""
    run, usual = desk.evidence.get((source, desk.variable(source))), desk.asked.get("climatology")
    if run and usual and (alone := desk.attempt("blend", forecasts=[run["artifact"]])):
        centre, scale = fmean(usual), max(pstdev(usual), _SMALLEST_SPREAD)
        dossier.signs |= {
            "departure": fmean(abs(row["mean"] - centre) for row in alone["times"]) / scale,
            "peak": max(max(row["max"] - centre, centre - row["min"]) for row in alone["times"]) / scale,
        }


def _recent(desk: Desk, source: str, hours: float) -> Json | None:
    return desk.attempt("fetch", source=source, variable=desk.asked["variable"], hours=hours)


def inspect_stations(desk: Desk, source: str) -> Dossier:
    dossier = desk.dossier(source, -1)
    if reports := _recent(desk, source, _PAST_REPORTS_HOURS):
        desk.sources[source]["bought"] = True
        checked = desk.attempt("check_quality", evidence=reports["artifact"])
        dossier.signs = {"usable": 1.0, **_quality_signs([checked] if checked else [])}
    return dossier


def verify(desk: Desk, source: str, dossier: Dossier) -> None:
    """Forecast arbitration: a model's record, and whether its recent errors depart from it."""
    if not (past := desk.attempt("past_verification", sources=[source])):
        return
    records = past["sources"][source]
    recent, whole = records["recent"], next(found for name, found in records.items() if name != "recent")
    if recent["rmse"] is None:
        return
    desk.errors[source], usual = recent["rmse"], max(whole["rmse"], _SMALLEST_ERROR)
    dossier.signs |= {
        "error": recent["rmse"],
        "bias": whole["bias"],
        "error_ratio": recent["rmse"] / usual,
        "bias_share": abs(recent["bias"]) / usual,
        "bias_drift": abs(recent["bias"] - whole["bias"]) / usual,
    }


def compare_with_stations(desk: Desk, source: str, stations: str, dossier: Dossier) -> None:
    """The record forgets slowly, so a fault of a few days shows better in the last day's errors."""
    runs, reports = _recent(desk, source, _PAST_RUNS_HOURS), _recent(desk, stations, _PAST_REPORTS_HOURS)
    try:
        last = (
            runs
            and reports
            and desk.attempt("cross_check", first=runs["artifact"], second=reports["artifact"])
        )
    except ToolError:  # Units or variables differ, which the quality check has already said.
        return
    if last and last["bias"] is not None and "error" in dossier.signs:
        dossier.signs |= last_day_signs(last, dossier.signs)


def last_day_signs(last: Json, signs: Mapping[str, float]) -> dict[str, float]:
    usual = max(signs["error"], _SMALLEST_ERROR)
    return {
        "last_error": last["rmse"] / usual,
        "last_bias": abs(last["bias"] - signs["bias"]) / usual,
        "last_bias_share": abs(last["bias"]) / max(last["rmse"], _SMALLEST_ERROR),
        "last_scatter": math.sqrt(max(last["rmse"] ** 2 - last["bias"] ** 2, 0)) / usual,
        **({"last_ratio": last["ratio"]} if last.get("ratio") else {}),
    }
