"""A draft, and the tool calls that hand it in. A person's answer takes no other way than an agent's."""

from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import explain
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Claim, Name, Probability
from benchmark.contracts.errors import Refusal
from benchmark.contracts.task import Task
from benchmark.presentation.registry import presentation_of
from benchmark.tracks.contract import InvalidAnswer, Submission
from benchmark.tracks.decision.amendments import Amendments
from benchmark.tracks.grounding.results import Measurement
from benchmark.tracks.nowcast import drawing
from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid
from benchmark.tracks.registry import contracts
from benchmark.tracks.service.briefing import ServiceQuestion, facts_of


class UnclosedContour(Record):
    event: int = Field(ge=0)
    probability: Probability
    ring: tuple[tuple[drawing.Coordinate, drawing.Coordinate], ...] = Field(max_length=500)


class Draft(Record):
    """Each kind of task uses some of these."""

    artifact: Name | None = None
    """A tool's forecast or measurement: the answer itself, or what contours are drawn over."""
    contours: tuple[drawing.Contour, ...] = Field((), max_length=100)
    unclosed: UnclosedContour | None = None
    probabilities: dict[Name, Probability] = Field({}, max_length=50)
    quantiles: list[list[list[float | None]]] = Field([], max_length=120)
    reading: dict[str, Any] = Field({}, max_length=10)
    actions: dict[Name, Name] = Field({}, max_length=50)
    amendments: Amendments = Amendments()
    record: Name | None = None
    exposure: Name | None = None
    dropped: tuple[Name, ...] = Field((), max_length=500)
    """The gauges that the person distrusts."""
    text: str = Field("", max_length=6000)
    claims: tuple[Name, ...] = Field((), max_length=50)
    evidence: tuple[Name, ...] = Field((), max_length=50)
    no_threat: bool = False
    unreadable: dict[Name, Name] = Field({}, max_length=400)
    """By a field's label, what was typed there and cannot be used."""


def parse_draft(fields: Any) -> Draft:
    try:
        return Draft.model_validate(fields)
    except ValidationError as error:
        raise Refusal(f"the draft cannot be saved: {explain(error)}") from None


def form_of(task: Task) -> str:
    """Which editor a task needs."""
    return presentation_of(task).form


def drawn_grid(episode: Episode, draft: Draft) -> ProbabilityGrid:
    """Exactly what `upload_polygons` would make, at no cost and with nothing in the ledger."""
    question, levels = (
        episode.work.task.asked(GridQuestion),
        episode.case.protocol.nowcast.contours,
    )
    canvas = np.zeros((len(question.events), *question.grid.shape), np.float32)
    if draft.artifact:
        made = episode.work.record.artifacts.get(draft.artifact)
        if not made or not isinstance(made.product, ProbabilityGrid) or made.product.question != question:
            raise Refusal("the forecast to start from is not one for this task")
        canvas = drawing.to_steps(made.product.probabilities(), levels)
    return ProbabilityGrid.rounded(question, drawing.draw(draft.contours, question.grid, canvas, levels))


def answer_of(episode: Episode, draft: Draft, *, final: bool) -> Json:
    """Makes the answer's artifacts. If `final`, it also writes the claims that later tracks need."""
    task, hand_down = episode.work.task, final and episode.case.mode == "chain"
    match form_of(task):
        case "reading":
            if not draft.artifact:
                raise ToolError("measure the answer first")
            cited = episode.work.record.artifacts.get(draft.artifact)
            measured = cited.product.summary() if cited and isinstance(cited.product, Measurement) else {}
            keys = contracts()[task.contract].answer_type.model_fields
            given = {**measured, **draft.reading, "artifact": draft.artifact}
            return {key: value for key, value in given.items() if key in keys}
        case "drawing":
            if not (draft.contours or draft.artifact or draft.no_threat):
                raise ToolError("draw a contour, start from a tool's forecast, or answer “no threat”")
            contours = [contour.model_dump() for contour in draft.contours]
            made = episode.call(
                "upload_polygons", contours=contours, start_from=draft.artifact, evidence=draft.evidence
            )
        case "threats":
            blank = [t["place"] for t in task.params["threats"] if t["place"] not in draft.probabilities]
            if blank and not draft.artifact:
                raise ToolError(f"give every place a chance; these have none: {'; '.join(blank)}")
            made = {"artifact": draft.artifact}
            if not draft.artifact:
                made = episode.call(
                    "upload_threat_probabilities", probabilities=draft.probabilities, evidence=draft.evidence
                )
            if hand_down:
                episode.call("claim_threats", forecast=made["artifact"])
        case "distribution":
            made = {"artifact": draft.artifact}
            if not draft.artifact:
                made = episode.call("upload_distribution", members=_members(draft), evidence=draft.evidence)
        case "gauges":
            if not draft.artifact:
                raise ToolError("buy some gauges, and make an estimate from them")
            made = {"artifact": draft.artifact}
        case "cards":
            terms = {"amendments": draft.amendments, "record": draft.record} if amendable(episode) else {}
            cards = episode.call("cost_loss", actions=draft.actions, exposure=draft.exposure, **terms)
            if hand_down:
                episode.call("claim_actions", cards=cards["artifact"])
            return dict(cards["answer"])
        case _:
            if not draft.text.strip():
                raise ToolError("write the message")
            return {"text": draft.text, "claims": list(draft.claims) or _claims_told(episode)}
    return {"forecast": made["artifact"]}


def amendable(episode: Episode) -> bool:
    return episode.case.protocol.format > 1


def readable_claims(episode: Episode) -> dict[str, Claim]:
    filed = episode.work.record.claims_open_to(episode.work.task.track)
    return {name: one.claim for name, one in filed.items()}


def _claims_told(episode: Episode) -> list[str]:
    """Those that the desk shows beside the message."""
    facts = facts_of(
        episode.work.task.asked(ServiceQuestion), readable_claims(episode), episode.case.protocol
    )
    return [name for fact in facts for name in fact.claims]


def require_valid(episode: Episode, answer: Json) -> None:
    """Submitting an invalid answer would end the task at the worst score, so a person hears the reason first."""
    task, artifacts = episode.work.task, episode.work.record.artifacts
    contract = contracts()[task.contract]
    try:
        parsed = contract.answer_type.model_validate(answer)
        contract.validate(task, Submission(parsed, {name: made.product for name, made in artifacts.items()}))
    except ValidationError:
        raise ToolError("that result is not of the kind that the question asks for") from None
    except InvalidAnswer as invalid:
        raise ToolError(str(invalid)) from None


def _members(draft: Draft) -> list[list[list[float]]]:
    """The 10, 50 and 90% quantiles, joined by straight lines, at five even levels."""
    rows = [[[q for q in cell if q is not None] for cell in row] for row in draft.quantiles]
    cells = [cell for row in rows for cell in row]
    if not cells or any(len(cell) != 3 or cell != sorted(cell) for cell in cells):
        raise ToolError("blend the models, or give rising 10, 50 and 90% values for every station and time")
    return [[[low, (low + mid) / 2, mid, (mid + high) / 2, high] for low, mid, high in row] for row in rows]
