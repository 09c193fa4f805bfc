"""A draft, and the tool calls that hand it in. A person's answer takes no other way than an agent's."""

from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import explain
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name, Probability
from benchmark.contracts.errors import Refusal
from benchmark.contracts.task import Task
from benchmark.tracks.nowcast import drawing
from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid


class Draft(Record):
    """Each kind of task uses some of these."""

    artifact: Name | None = None
    """A tool's forecast or measurement: the answer itself, or what contours are drawn over."""
    contours: tuple[drawing.Contour, ...] = Field((), max_length=100)
    probabilities: dict[Name, Probability] = Field({}, max_length=50)
    quantiles: list[list[list[float | None]]] = Field([], max_length=20)
    reading: dict[str, Any] = Field({}, max_length=10)
    actions: dict[Name, Name] = Field({}, max_length=50)
    exposure: Name | None = None
    text: str = Field("", max_length=6000)
    claims: tuple[Name, ...] = Field((), max_length=50)
    evidence: tuple[Name, ...] = Field((), max_length=50)
    no_threat: bool = False


def parse_draft(fields: Any) -> Draft:
    try:
        return Draft.model_validate(fields)
    except ValidationError as error:
        raise Refusal(f"the draft cannot be saved: {explain(error)}") from None


def form_of(task: Task) -> str:
    """Which editor a task needs."""
    if task.track in ("T1", "T2") and "threats" in task.params:
        return "threats"
    return {"T0": "reading", "T1": "drawing", "T2": "distribution", "T3": "cards", "T4": "message"}[
        task.track
    ]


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
                raise ToolError("choose the measurement or field that bears your answer out")
            return {"artifact": draft.artifact, **draft.reading}
        case "drawing":
            if not (draft.contours or draft.artifact or draft.no_threat):
                raise ToolError("draw a contour, start from a tool's forecast, or answer “no threat”")
            contours = [contour.model_dump() for contour in draft.contours]
            made = episode.call(
                "upload_polygons", contours=contours, start_from=draft.artifact, evidence=draft.evidence
            )
        case "threats":
            if not (draft.artifact or draft.probabilities):
                raise ToolError("give each threat a probability")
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
        case "cards":
            if not (draft.actions or draft.no_threat):
                raise ToolError("choose an action, or “no threat”")
            cards = episode.call("cost_loss", actions=draft.actions, exposure=draft.exposure)
            if hand_down:
                episode.call("claim_actions", cards=cards["artifact"])
            return dict(cards["answer"])
        case _:
            if not draft.text.strip():
                raise ToolError("write the message")
            return {"text": draft.text, "claims": list(draft.claims)}
    return {"forecast": made["artifact"]}


def _members(draft: Draft) -> list[list[list[float]]]:
    """The 10, 50 and 90% quantiles, joined by straight lines, at five even levels."""
    rows = [[[q for q in cell if q is not None] for cell in row] for row in draft.quantiles]
    cells = [cell for row in rows for cell in row]
    if not cells or any(len(cell) != 3 or cell != sorted(cell) for cell in cells):
        raise ToolError("blend the models, or give rising 10, 50 and 90% values for every station and time")
    return [[[low, (low + mid) / 2, mid, (mid + high) / 2, high] for low, mid, high in row] for row in rows]
