"""Protocol 2's quality report: what the rules prove, and each indicator with its meaning and usual range."""

from typing import Any, NamedTuple

import numpy as np

from benchmark.contracts.evidence import Evidence
from benchmark.quality.problems import Problem, Report
from benchmark.tracks.nowcast.radar import as_rate, gives_rate


class Indicator(NamedTuple):
    meaning: str
    low: float
    high: float


# The ranges hold nearly all the values on sound simulated training events.
INDICATORS = {
    "cycles_overdue": Indicator("How many cycles late the newest object is", 0, 1.5),
    "duplicates": Indicator("Objects that came twice", 0, 0),
    "coverage_lost": Indicator("Share of values that is missing now and was not before", -1, 0.1),
    "shadow_edge": Indicator("How sharply the rain ends along one bearing from the centre", 0, 0.55),
    "attenuation": Indicator("How much more abruptly rain starts than it ends along the beams", -3.3, 0.6),
    "stationary_share": Indicator("Share of heavy echo that neither moves nor changes", 0, 0.05),
    "growth": Indicator("Rain in the newest frame over rain in the oldest fetched", 0.8, 4),
    "mean_wet_rate": Indicator("Mean rate where it rains, in mm/h", 1, 8.5),
    "stripe_kelvin": Indicator("How far a line stands out from its neighbours, in K", 0, 3),
    "jump_score": Indicator("Largest step of one station against the network, in standard deviations", 0, 6),
    "buddy_score": Indicator(
        "Largest departure of a station from its neighbours, in standard deviations", 0, 6
    ),
    "spread_ratio": Indicator("The members' spread over what it was", 0.35, 3),
    "run_change": Indicator("Mean change from the run before, in K or a like scale", -2.5, 2.5),
    "run_jump": Indicator("Typical size of the changes from the run before, likewise", 0, 3.5),
}


def measured(evidence: Evidence, report: Report) -> dict[str, float]:
    """The indicators that fit the evidence."""
    found = {name: value for name, value in report.indicators.items() if name in INDICATORS}
    if all(gives_rate(piece.header) for piece in evidence.pieces) and "shadow_edge" in found:
        oldest, newest = (
            np.nan_to_num(as_rate(piece)).clip(0, 1e4) for piece in (evidence.pieces[0], evidence.newest)
        )
        found["growth"] = round(float((newest.mean() + 0.01) / (oldest.mean() + 0.01)), 3)
        if (wet := newest[newest >= 0.1]).size:
            found["mean_wet_rate"] = round(float(wet.mean()), 3)
    return found


def _outside(values: dict[str, float]) -> list[str]:
    return [
        name for name, value in values.items() if not INDICATORS[name].low <= value <= INDICATORS[name].high
    ]


def unusual(evidence: Evidence, report: Report) -> list[str]:
    """The indicators that lie outside their usual range."""
    return _outside(measured(evidence, report))


def _finding(problem: Problem) -> dict[str, Any]:
    """`objects` are the positions in the evidence that it is about, if not all."""
    about = (
        {"objects": problem.correction.objects} if problem.correction and problem.correction.objects else {}
    )
    return {"check": problem.check, "grade": problem.grade, "message": problem.message, **about}


def describe(evidence: Evidence, report: Report) -> dict[str, Any]:
    """The result of `check_quality`. It hands over no correction."""
    values, proved = (
        measured(evidence, report),
        [problem for problem in report.problems if problem.grade != "suspect"],
    )
    outside = _outside(values)
    return {
        "status": proved[0].grade if proved else "unusual" if outside else "sound",
        "findings": [_finding(problem) for problem in proved],
        "indicators": values,
        "unusual": outside,
        "usual": {name: INDICATORS[name][1:] for name in values},
        "meanings": {name: INDICATORS[name].meaning for name in values},
    }
