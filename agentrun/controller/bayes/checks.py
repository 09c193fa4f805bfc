"""The tells of a fault, as numbers. Training and play both come through here."""

from datetime import datetime, timedelta
from math import log
from statistics import fmean, pstdev

from agentrun.agents.mending import Mender, quick_gauge_source, quick_gauges
from agentrun.agents.plays.nowcast import rain_variable, recent_rain
from agentrun.controller.features import Features
from agentrun.controller.specialists import Desk, Dossier
from agentrun.episode.interface import EpisodeInterface, Json, ToolError

_SMALLEST_ERROR, _SMALLEST_RATIO = 0.05, 0.01


class Inspector(Desk):
    """A desk for T1 and T2 under protocol 2. If it `checks`, it moves displaced radar back as it fetches it."""

    def __init__(self, episode: EpisodeInterface, *, checks: bool = True) -> None:
        super().__init__(episode, screened=False)
        self.mender, self.checks = Mender(), checks
        self.screen = self.mender if checks else None
        self.track: str = self.task["track"]
        self._means: dict[str, list[float]] = {}

    def variable(self, source: str) -> str:
        return (self.track == "T1" and rain_variable(self, source)) or super().variable(source)

    @property
    def observer(self) -> str | None:
        """The stations or gauges against which the sources can be verified."""
        return quick_gauge_source(self) if self.track == "T1" else self.verifier

    def role(self, source: str) -> str:
        """All that a fit knows of which source this is."""
        kind = self.sources[source]["kind"]
        if self.track == "T2":
            return "ensemble" if kind == "ensemble" else "model"
        return "own radar" if source == self.asked["source"] else "radar" if kind == "radar" else "model"

    def newest(self, source: str) -> Json | None:
        return recent_rain(self, source) if self.track == "T1" else self.fetch(source, self.variable(source))

    def observations(self) -> Json | None:
        if self.track == "T1":
            return quick_gauges(self)
        return self.fetch(self.asked["observed_by"], self.asked["variable"], hours=24)

    def inspect(self, source: str, dossier: Dossier) -> None:
        """Buys a source, and measures what it shows alone. What is proved bad and cannot be mended is unusable."""
        before = len(self.reports)
        evidence = self.newest(source)
        dossier.usable, dossier.signs = evidence is not None, {"bought": 1.0}
        if not (evidence and self.checks):
            return
        mended = bool(evidence["corrections"])
        report = self.reports[before] if mended else self.mender.report(self, evidence)
        dossier.usable = not self.mender.report(self, evidence)["findings"]
        dossier.signs |= {**report.get("indicators", {}), "proved": len(report["findings"]), "mended": mended}
        if self.track == "T2" and dossier.usable:
            dossier.signs["size_of_run_change"] = abs(dossier.signs.get("run_change", 0))
            dossier.signs |= self._against_climatology(evidence)

    def _against_climatology(self, run: Json) -> Features:
        if not (alone := self.attempt("blend", forecasts=[run["artifact"]])):
            return {}
        means = self._means[run["source"]] = [self._comparable(row["mean"]) for row in alone["times"]]
        usual = [self._comparable(value) for value in self.asked["climatology"]]
        away = [abs(mean - fmean(usual)) / max(pstdev(usual), _SMALLEST_ERROR) for mean in means]
        return {"departure": fmean(away), "peak": max(away), "swing": max(means) - min(means)}

    def _comparable(self, value: float) -> float:
        """Errors in rain and wind grow with the amount."""
        return log(max(value, 0) + 0.2) if self.asked["variable"].startswith(("precip", "wind")) else value

    def disagreement(self, first: str, second: str) -> Features | None:
        """Between two inspected runs, over all the task's places. It costs nothing more."""
        if not {first, second} <= self._means.keys():
            return None
        gaps = [one - other for one, other in zip(self._means[first], self._means[second], strict=True)]
        sizes = [abs(gap) for gap in gaps]
        return {"mean_gap": fmean(sizes), "largest_gap": max(sizes), "change_of_gap": max(gaps) - min(gaps)}

    def verify(self, source: str, dossier: Dossier) -> None:
        """Measures a bought source against the observations."""
        if (evidence := self.newest(source)) and dossier.usable:
            found = self._against_gauges(evidence) if self.track == "T1" else self._against_stations(evidence)
            dossier.signs |= {"verified": 1.0, **found}

    def _compared(self, first: Json | None, second: Json | None) -> Json:
        if not (first and second):
            return {}
        try:
            return self.attempt("cross_check", first=first["artifact"], second=second["artifact"]) or {}
        except ToolError:  # Infrared and flashes cannot be compared with gauges.
            return {}

    def _against_gauges(self, evidence: Json) -> Features:
        found = self._compared(evidence, self.observations())
        signs = {name: found[name] for name in ("correlation", "rmse", "bias") if found.get(name) is not None}
        if found.get("ratio") is not None:
            ratio = log(max(found["ratio"], _SMALLEST_RATIO))
            signs |= {"ratio": ratio, "size_of_ratio": abs(ratio)}
        return signs

    def _against_stations(self, run: Json) -> Features:
        """The record, and the run before against the last day: a change between them tells what went wrong."""
        source, variable = run["source"], run["variable"]
        past = self.attempt("past_verification", sources=[source])
        if not past or (recent := past["sources"][source]["recent"])["rmse"] is None:
            return {}
        whole = past["sources"][source]["whole"]
        usual = max(whole["rmse"], _SMALLEST_ERROR)
        signs = {
            "error": recent["rmse"],
            "bias": abs(recent["bias"]),
            "error_ratio": recent["rmse"] / usual,
            "bias_drift": abs(recent["bias"] - whole["bias"]) / usual,
            "days": log(1 + whole["count"] / (len(self.asked["stations"]) * len(self.asked["times"]))),
        }
        before = datetime.fromisoformat(run["issue_time"] or run["valid_time"]) - timedelta(hours=12)
        earlier = self.attempt("fetch", source=source, variable=variable, until=before)
        last = self._compared(earlier, self.observations())
        if last.get("bias") is not None:
            signs |= {
                "last_error": last["rmse"],
                "last_bias": abs(last["bias"]),
                "last_drift": abs(last["bias"] - whole["bias"]) / usual,
                "last_against_recent": abs(last["bias"] - recent["bias"]) / usual,
            }
        return signs

    def situation(self) -> Features:
        """What the brief says of the weather."""
        found = {f"variable:{self.asked.get('variable')}": 1.0}
        if floors := [event["floor"] for event in self.asked.get("events", ())]:
            found |= {"activity": max(floors), "mean_activity": fmean(floors)}
        if stations := self.asked.get("stations"):
            found["stations"] = len(stations)
        return found


def health_row(situation: Features, role: str, signs: Features) -> Features:
    return {**situation, f"role:{role}": 1.0, **signs}
