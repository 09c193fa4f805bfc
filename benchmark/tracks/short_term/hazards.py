"""The chance of heat, cold, high wind or heavy rain at the stations whose forecast comes near it."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import numpy as np

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.short_term import HazardRule
from benchmark.contracts.snapshot import Snapshot, Truth
from benchmark.contracts.task import Hazard
from benchmark.tracks.contract import Setting
from benchmark.tracks.short_term import methods
from benchmark.tracks.short_term.observations import climatology, observed
from benchmark.tracks.short_term.posing import Outlook, outlooks, recent_runs
from benchmark.tracks.short_term.targets import Targets, Values
from benchmark.tracks.threats import Threat, ThreatContract, ThreatQuestion


def _beyond(values: Values, threshold: float, direction: str) -> Values:
    """How far past the threshold, toward the hazard. Rounded, since 95 °F is not quite 35 °C in binary."""
    return np.round(values - threshold if direction == "above" else threshold - values, 4)


class HazardOutlook(ThreatContract):
    name, track, title = "hazard-outlook", "T2", "Hazard outlook"

    def questions(self, setting: Setting) -> Sequence[ThreatQuestion]:
        return setting.remember(self.name, lambda: list(self._questions(setting)))

    def _questions(self, setting: Setting) -> Iterator[ThreatQuestion]:
        at_stations = {o.targets.variable: o for o in outlooks(setting) if o.targets.stations}
        for hazard, rule in setting.protocol.short_term.hazards.items():
            outlook = next((at_stations[name] for name in rule.variables if name in at_stations), None)
            question = _question(hazard, rule, outlook, setting) if outlook else None
            if question and self._has_range(question, setting):
                yield question

    def _has_range(self, question: ThreatQuestion, setting: Setting) -> bool:
        """Where neither climatology nor the corrected forecast expects the hazard, the floor is all but perfect.

        The score would then divide by next to nothing.
        """
        rules = setting.protocol.short_term
        if np.mean([threat.climatology for threat in question.threats]) >= rules.least_climatology:
            return True
        return (
            sum(self.reference(question, setting.snapshot, setting.protocol)) >= rules.least_expected_events
        )

    def reference(self, question: ThreatQuestion, snapshot: Snapshot, protocol: Protocol) -> Sequence[float]:
        targets, rules, first = (
            Targets.model_validate(question.basis),
            protocol.short_term,
            question.threats[0],
        )
        runs = list(recent_runs(snapshot, targets.variable, protocol).values())
        forecast = methods.blend(runs, [1.0] * len(runs), targets)
        record = methods.history(forecast, snapshot, "recent", rules)
        forecast = methods.calibrate(methods.correct_bias(forecast, record), record, rules)
        return list(methods.exceedance(forecast, first.threshold, first.direction)[0].round(3).tolist())

    def happened(self, question: ThreatQuestion, truth: Truth) -> Sequence[bool]:
        outcomes, first = observed(Targets.model_validate(question.basis), truth)[0], question.threats[0]
        return list((_beyond(outcomes, first.threshold, first.direction) >= 0).tolist())


def _question(hazard: Hazard, rule: HazardRule, outlook: Outlook, setting: Setting) -> ThreatQuestion | None:
    """Takes the time of the most extreme forecast, and stations from the surest to the least likely."""
    whole, rules = outlook.targets, setting.protocol.short_term
    nearness = np.where(
        np.isnan(outlook.outcomes), -np.inf, _beyond(outlook.raw.mean(), rule.threshold, rule.direction)
    )
    row = int(nearness.max(axis=1).argmax())
    near = [
        site
        for site in np.argsort(-nearness[row], kind="stable").tolist()
        if nearness[row, site] >= -rule.margin
    ]
    if not near or not outlook.raw.blend:
        return None
    chosen = sorted({near[round(place)] for place in np.linspace(0, len(near) - 1, rules.most_threats)})
    time = whole.times[row]
    narrowed = {
        "times": (time,),
        "stations": tuple(whole.stations[site] for site in chosen),
        "positions": tuple(whole.positions[site] for site in chosen if whole.positions),
    }
    targets = whole.model_copy(update=narrowed)
    floor = climatology(targets, time, setting.snapshot, rules)
    threats = [
        Threat(
            hazard=hazard,
            place=station,
            longitude=position[0] if position else None,
            latitude=position[1] if position else None,
            variable=targets.variable,
            threshold=rule.threshold,
            direction=rule.direction,
            units=targets.units,
            valid_from=time - timedelta(hours=targets.window_hours),
            valid_to=time,
            climatology=round(
                float(np.mean(_beyond(floor.of(site), rule.threshold, rule.direction) >= 0)), 4
            ),
        )
        for site, (station, position) in enumerate(
            zip(targets.stations, targets.positions or [None] * len(chosen), strict=True)
        )
    ]
    return ThreatQuestion(threats=tuple(threats), basis=targets.model_dump(mode="json"))
