"""A closed task as people read it: what was asked, what was answered, what was right, and why points were lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import VerdictEvent
from agentrun.runs.models import Result
from benchmark.contracts.claims import Claim
from benchmark.contracts.memo import Memo
from benchmark.contracts.products import StorableProduct
from benchmark.contracts.task import FEEDS, Score, Track
from benchmark.displays.viewing import Retrospect, Viewing
from benchmark.evidence.browsing import layer_response
from benchmark.evidence.store import get_blob
from benchmark.presentation.base import Column, Presentation, Table
from benchmark.presentation.maps import situation
from benchmark.presentation.registry import side_by_side
from benchmark.presentation.words import plain, sentence
from benchmark.ranking.item import FLOOR_MARGIN, below_floor
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.decision.cards import DecisionCards
from benchmark.tracks.grounding.results import DerivedField, Measurement
from benchmark.tracks.nowcast.probabilities import ProbabilityGrid
from benchmark.tracks.registry import contracts
from benchmark.tracks.short_term.distribution import Distribution
from benchmark.tracks.threats import ThreatProbabilities

_PRODUCTS: tuple[type[StorableProduct], ...] = (
    DecisionCards,
    DerivedField,
    Distribution,
    Measurement,
    ProbabilityGrid,
    ThreatProbabilities,
)
_UNANSWERED = {
    "abstained": "Abstained",
    "escalated": "Handed on to a person",
    "invalid": "The answer could not be scored",
    "crashed": "Crashed",
    "timed_out": "Time ran out",
}
_outcome_viewings: Memo[Viewing] = Memo(8)


class Attempt(NamedTuple):
    """How one participant's task ended."""

    name: str
    outcome: str
    reason: str
    submission: Submission[Any] | None
    score: Score


class Rival(NamedTuple):
    name: str
    utility: float
    answer: Column


@dataclass(frozen=True)
class Review:
    """For templates/viewer/review.html."""

    title: str
    question: str
    table: Table
    terms: Table | None
    points: dict[str, float | None]
    """By participant, the reviewed one first."""
    verdict: str
    tone: str
    shortfalls: list[str]
    sentences: Sequence[Mapping[str, Any]]


def points_of(utility: float, floor: float, oracle: float) -> float | None:
    """0 at the floor and 100 at the oracle. None where the floor is itself perfect."""
    return 100 * (utility - floor) / (oracle - floor) if oracle - floor > FLOOR_MARGIN else None


def claims_at(ledger: Ledger, position: int) -> dict[str, Claim]:
    """Those that the task at `position` could read when it ended."""
    tracks: list[Track] = []
    written = []
    for event in (entry.event for entry in ledger.entries):
        if event["type"] == "task":
            if event["position"] > position:
                break
            tracks.append(event["task"]["track"])
        elif event["type"] == "claim":
            written.append((event["id"], tracks[-1], Claim.model_validate(event["claim"])))
    reader = tracks[-1]
    return {
        name: claim
        for name, track, claim in written
        if reader in FEEDS[track] and (track == reader or reader in (claim.uses or [reader]))
    }


def submission_of(result: Result) -> Submission[Any] | None:
    if result.outcome != "answered":
        return None
    kinds = {kind.kind: kind for kind in _PRODUCTS}
    products = {
        name: kinds[kept["kind"]].from_bytes(get_blob(kept["blob"]))
        for name, kept in result.products.items()
        if kept["kind"] in kinds
    }
    answer = contracts()[result.contract].answer_type.model_validate(result.answer)
    return Submission(answer, products, violations=frozenset(result.violations))


def attempt_of(result: Result, name: str) -> Attempt:
    score = Score(utility=result.utility, floor=result.floor, oracle=result.oracle, metrics=result.metrics)
    return Attempt(name, result.outcome, result.reason, submission_of(result), score)


def _verdict(track: Track, attempt: Attempt) -> tuple[str, str]:
    """In a word or two, with the tone of its badge."""
    score = attempt.score
    if not attempt.submission:
        return _UNANSWERED[attempt.outcome], "danger" if score.utility < score.floor else "warning"
    if attempt.submission.violations:
        return "Critical violation", "danger"
    if score.utility >= score.oracle - FLOOR_MARGIN:
        return "Right" if track == "T0" else "Perfect", "ok"
    if below_floor(track, score.utility, score.floor):
        return {"T0": "Wrong", "T4": "Under half marks"}.get(track, "Worse than climatology"), "danger"
    if score.utility <= score.floor + FLOOR_MARGIN:
        return "No better than climatology", "warning"
    return "Mostly sound" if track == "T4" else "Better than climatology", "ok"


def review_of(
    presentation: Presentation,
    attempt: Attempt,
    setting: Setting,
    ledger: Ledger,
    position: int,
    rivals: Sequence[Rival] = (),
) -> Review:
    score, submission = attempt.score, attempt.submission
    blank = ["No answer"] * len(presentation.rows())
    columns = {
        attempt.name: presentation.answer(submission) if submission else blank,
        presentation.truth_heading: presentation.truth(setting),
        **{rival.name: rival.answer for rival in rivals if len(rival.answer) == len(blank)},
    }
    verdicts = [v for v in ledger.events(VerdictEvent) if v["task"] == position and not v["asked"]]
    shortfalls = [
        f"Critical: {plain(finding['message'])}."
        for verdict in verdicts
        for finding in verdict["findings"]
        if finding["violation"]
    ]
    if not submission:
        shortfalls += [sentence(plain(attempt.reason)).rstrip(".") + "."] * bool(attempt.reason)
    elif score.utility < score.oracle - FLOOR_MARGIN:
        shortfalls += presentation.shortfalls(submission, score, setting)
    utilities = {attempt.name: score.utility, **{rival.name: rival.utility for rival in rivals}}
    return Review(
        presentation.contract.title,
        presentation.question(),
        side_by_side(presentation, columns),
        presentation.terms(),
        {name: points_of(utility, score.floor, score.oracle) for name, utility in utilities.items()},
        *_verdict(presentation.task.track, attempt),
        list(dict.fromkeys(shortfalls)),
        [said for verdict in verdicts for said in verdict.get("sentences", ())],
    )


def outcome_response(
    request: HttpRequest, key: object, presentation: Presentation, setting: Setting, *, simulated: bool
) -> HttpResponse:
    """A map of the task's places under the weather that followed, or one of that map's frames. This is truth."""
    viewing = _outcome_viewings.get(
        key, lambda: Viewing(Retrospect(setting.truth, presentation.ends_at()), simulated=simulated)
    )
    if request.GET:
        return layer_response(request, viewing)
    made = situation(
        presentation,
        viewing,
        lambda query: f"{request.path}?{urlencode(query)}",
        frame_count=18,
        uncluttered=True,
    )
    return render(request, "viewer/outcome.html", {"scene": made.scene})
