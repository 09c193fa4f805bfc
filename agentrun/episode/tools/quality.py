"""Checking evidence, comparing it and mending it."""

from pydantic import Field

from agentrun.episode.interface import Json
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from agentrun.ledger.verifier import series_key
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.evidence import Evidence
from benchmark.quality.comparison import compare
from benchmark.quality.corrections import corrected
from benchmark.quality.examination import examine
from benchmark.quality.indicators import describe
from benchmark.quality.problems import Correction
from benchmark.quality.remedies import adjusted_to_gauges, filled_from


class CheckQuality(Record):
    evidence: Name


@tool()
def check_quality(work: Workspace, args: CheckQuality) -> Json:
    """Checks fetched evidence against rules and its own series' past, and gives indicators of subtler faults.

    A finding that is invalid, corrupt or expired is proved: using that evidence unmended is a violation.
    A suspect one may be a false alarm. Pass a finding's `correction` to `correct`, then check again.
    """
    evidence = work.get(args.evidence, Evidence)
    report = examine(evidence, work.snapshot)
    status = report.problems[0].grade if report.problems else "sound"
    if status not in ("sound", "suspect"):
        reason = report.problems[0].message
        work.record.condemned |= {args.evidence: reason, series_key(evidence): reason}
    subject = {"source": evidence.source, "variable": evidence.variable}
    if work.protocol.format > 1:
        return subject | describe(evidence, report)
    return subject | {
        "status": status,
        "findings": [problem.describe() for problem in report.problems],
        "indicators": report.indicators,
    }


class CrossCheck(Record):
    first: Name
    second: Name


@tool()
def cross_check(work: Workspace, args: CrossCheck) -> Json:
    """Compares two fetched series at the same places and times: bias (first minus second), correlation, ratio.

    They share a variable, or one is radar that covers the window of the other's rainfall.
    """
    first, second = work.get(args.first, Evidence), work.get(args.second, Evidence)
    return {
        "sources": [first.source, second.source],
        **compare(first, second, model_rain=work.protocol.format > 1),
    }


class Correct(Correction):
    evidence: Name


@tool()
def correct(work: Workspace, args: Correct) -> Json:
    """Makes corrected evidence: converts units, shifts or swaps times, shifts coordinates, relabels a window,
    drops objects, masks a sector, cells or stations, or removes planted instructions.

    It clears a source that is known to be bad only if it mends something that check_quality finds.
    """
    correction = Correction(**args.model_dump(exclude={"evidence"}))
    return work.keep(corrected(work.get(args.evidence, Evidence), correction), [args.evidence])


class AdjustToGauges(Record):
    radar: Name
    gauges: Name = Field(description="Fetched rain gauges, over a period that the radar frames cover.")


@tool(since=2)
def adjust_to_gauges(work: Workspace, args: AdjustToGauges) -> Json:
    """Scales radar frames so that their total at the gauges matches the gauges'. Little rain moves them little."""
    adjusted, factor = adjusted_to_gauges(work.get(args.radar, Evidence), work.get(args.gauges, Evidence))
    return {**work.keep(adjusted, [args.radar, args.gauges]), "factor": factor}


class FillGaps(Record):
    radar: Name = Field(description="Radar frames with gaps, such as those that `correct` has masked.")
    other: Name = Field(description="Another radar's frames.")


@tool(since=2)
def fill_gaps(work: Workspace, args: FillGaps) -> Json:
    """Fills the cells that have no value from another radar's frames of the same times, and leaves the rest."""
    filled = filled_from(work.get(args.radar, Evidence), work.get(args.other, Evidence))
    return work.keep(filled, [args.radar, args.other])
