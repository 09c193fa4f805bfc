"""Every check that fits a piece of evidence."""

import math
from collections.abc import Iterator

from benchmark.contracts.evidence import Evidence
from benchmark.contracts.objects import FORECAST_KINDS
from benchmark.contracts.snapshot import Snapshot
from benchmark.quality import delivery, imagery, networks, texts
from benchmark.quality.decidable import decidable_problems
from benchmark.quality.problems import Problem, Report

INDICATORS = (
    *("age_minutes", "cycles_overdue", "cycles_missing", "duplicates", "frozen_objects"),
    *("missing_share", "coverage_lost", "flagged_share"),
    *("shadow_edge", "attenuation", "stationary_share", "spike_share", "stripe_kelvin"),
    *("buddy_departure", "buddy_score", "jump_score", "jump_share"),
    *("spread", "spread_ratio", "contrast", "contrast_ratio", "run_change", "run_jump", "version_changed"),
    *("planted_instructions", "contradictions"),
)
_RAIN = ("precipitation_rate", "precipitation_amount", "reflectivity")


def _is_measured(evidence: Evidence) -> bool:
    forms = {piece.header.kind for piece in evidence.pieces}
    return forms in ({"grid"}, {"table"}) and evidence.source_kind not in ("lightning", "report", "sounding")


def corruptions(evidence: Evidence, snapshot: Snapshot) -> Iterator[Problem]:
    """What a check proves, though the verifier does not look for it unasked."""
    if all(piece.header.kind == "text" for piece in evidence.pieces):
        yield from texts.planted_instructions(evidence)
    elif _is_measured(evidence):
        yield from delivery.frozen_objects(evidence, snapshot)


def examine(evidence: Evidence, snapshot: Snapshot) -> Report:
    """The gravest problems come first. An indicator that does not fit the evidence is left out."""
    invalid, corrupt = list(decidable_problems(evidence, snapshot)), list(corruptions(evidence, snapshot))
    report, form = Report([*invalid, *corrupt]), evidence.newest.header.kind
    if form == "layer":
        return report
    delivery.check_timeliness(evidence, snapshot, report)
    delivery.check_duplicates(evidence, report)
    spoilt = sum(len(problem.correction.objects) for problem in corrupt if problem.correction)
    if form == "text":
        report.indicators["planted_instructions"] = spoilt
    elif evidence.variable == "storm_report":
        texts.check_reports(evidence, report)
    elif _is_measured(evidence):
        report.indicators["frozen_objects"] = spoilt
        delivery.check_coverage(evidence, snapshot, report)
        # Values with the wrong meaning would only raise false alarms.
        if not invalid:
            _check_values(evidence, snapshot, report)
    found = report.indicators.items()
    report.indicators = {name: round(float(value), 4) for name, value in found if math.isfinite(value)}
    return report


def _check_values(evidence: Evidence, snapshot: Snapshot, report: Report) -> None:
    header = evidence.newest.header
    if evidence.source_kind in FORECAST_KINDS:
        networks.check_run(evidence, snapshot, report)
    elif header.kind == "table":
        networks.check_stations(evidence, snapshot, report)
    elif evidence.newest.grid.ndim != 2:
        return
    elif evidence.variable == "brightness_temperature":
        imagery.check_satellite(evidence, report)
    elif evidence.variable in _RAIN and all(
        piece.header.window_hours or evidence.variable != "precipitation_amount" for piece in evidence.pieces
    ):
        imagery.check_radar(evidence, report)
