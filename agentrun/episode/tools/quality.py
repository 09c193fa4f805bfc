"""Checking evidence, comparing it and mending it."""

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
from benchmark.quality.problems import Correction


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
    return {
        "source": evidence.source,
        "variable": evidence.variable,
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
    return {"sources": [first.source, second.source], **compare(first, second)}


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
