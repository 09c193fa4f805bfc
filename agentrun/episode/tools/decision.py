"""Tools for warning candidates and decisions."""

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.tools.threats import threat_question
from agentrun.episode.workspace import Workspace
from agentrun.ledger.record import FiledClaim
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Name
from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.tracks.decision.amendments import Amendments, amended_stakes
from benchmark.tracks.decision.calibration import recalibration
from benchmark.tracks.decision.cards import (
    DecisionCard,
    DecisionCards,
    DecisionQuestion,
    action_claim,
    write_cards,
)
from benchmark.tracks.exposure import LAYERS, Exposure, exposure_at, visible_layers
from benchmark.tracks.nowcast import methods
from benchmark.tracks.nowcast.warnings import WarningCandidates, threat_chances
from benchmark.tracks.threats import Threat, ThreatProbabilities


class NowcastThreats(Record):
    radar: Name = Field(
        description="Half an hour of fetched radar frames; or infrared or flashes in their place."
    )


@tool(per_task=True)
def nowcast_threats(work: Workspace, args: NowcastThreats) -> Json:
    """Gives each warning candidate its probability, from the frozen probabilistic nowcast."""
    if work.task.contract != WarningCandidates.name:
        raise ToolError(f"the task {work.task.contract} has no warning candidates")
    question, evidence = threat_question(work), work.get(args.radar, Evidence)
    if work.protocol.format == 1 and methods.is_model_rain(evidence):
        raise Refusal(methods.NEEDS_OBSERVED_RAIN)
    chances = threat_chances(question, evidence)
    return work.keep(ThreatProbabilities.rounded(question.threats, chances), [args.radar])


class AskExposure(Record):
    layers: tuple[Name, ...] = Field(
        (), max_length=2, description="Fetched population and facility layers. Without any, it buys both."
    )


@tool(per_task=True)
def exposure(work: Workspace, args: AskExposure) -> Json:
    """Gives the people, facilities and hospital beds in the county of each threat, as totals only."""
    if "threats" not in work.task.params:
        raise ToolError(f"the task {work.task.contract} names no threats")
    names = list(args.layers)
    if not names:
        visible = visible_layers(work.snapshot).values()
        cards = [work.buy(layer.header.source) for layer in visible]
        names = [work.keep(Evidence(c.kind, (p,)))["artifact"] for c, p in zip(cards, visible, strict=True)]
    layers: list[Piece] = [work.get(name, Evidence).newest for name in names]
    if not layers:
        raise ToolError("there is no population or facility layer", "not_found")
    if any(layer.header.kind != "layer" or layer.header.variable not in LAYERS for layer in layers):
        raise ToolError("exposure takes the layers `population` and `facilities`")
    return work.keep(
        exposure_at([Threat.model_validate(t) for t in work.task.params["threats"]], layers), names
    )


def _question(work: Workspace) -> DecisionQuestion:
    if work.task.track != "T3":
        raise ToolError(f"the task {work.task.contract} does not ask for a decision")
    return work.task.asked(DecisionQuestion)


def _from_a_tool(filed: FiledClaim, work: Workspace) -> bool:
    """Whether the claim's probability was handed over, or is the one in an artifact that it cites."""
    cited = work.record.lineage(citation.artifact for citation in filed.claim.evidence)
    return filed.handed or any(
        threat.matches(filed.claim) and chance == filed.claim.probability
        for artifact in cited
        if isinstance(artifact.product, ThreatProbabilities)
        for threat, chance in zip(artifact.product.threats, artifact.product.probabilities, strict=True)
    )


def _keep_cards(work: Workspace, cards: DecisionCards, inputs: list[str], *, traced: bool) -> Json:
    """The cards rest on the evidence of their claims, so its faults and its tracing carry over."""
    basis = list(dict.fromkeys(name for card in cards.cards for name in card.basis))
    readable = work.require_claims(basis)
    cited = (citation.artifact for name in basis for citation in readable[name].claim.evidence)
    inputs = [*inputs, *(name for name in cited if name in work.record.artifacts)]
    kept = work.keep(cards, inputs, traced=traced and all(_from_a_tool(readable[n], work) for n in basis))
    return {**kept, "answer": {"cards": kept["artifact"], "claims": basis}}


class CostLoss(Record):
    exposure: Name | None = Field(
        None, description="From `exposure`. Without it, the task's own populations."
    )
    actions: dict[Name, Name] | None = Field(
        None,
        description="Your own choice by place; other places wait. Without it, the least expected expense.",
    )
    amendments: Amendments | None = Field(None, description="Protocol 2: changes to the standing terms.")
    record: Name | None = Field(
        None, description="Protocol 2: the fetched verification record, by which to recalibrate the claims."
    )


@tool("each", per_task=True)
def cost_loss(work: Workspace, args: CostLoss) -> Json:
    """Writes a Decision Card for each threat from the claims that you can read. Its `answer` is ready to submit.

    A threat with no claim gets its climatology. Your own `actions` are priced, but not checked against
    permissions or resources: ask the verifier.
    """
    question = _question(work)
    places = [threat.place for threat in question.threats]
    exposed = work.get(args.exposure, Exposure) if args.exposure else exposure_at(question.threats, ())
    if list(exposed.places) != places:
        raise ToolError("the exposure was made for other threats")
    for place, action in (args.actions or {}).items():
        if place not in places:
            raise ToolError(f"there is no threat at {place!r}; there are: {'; '.join(places)}")
        if not question.maker.option(action):
            offered = ", ".join(option.action for option in question.maker.options)
            raise ToolError(f"there is no action {action!r}; there are: wait, {offered}")
    claims = {name: filed.claim for name, filed in work.record.claims_open_to("T3").items()}
    if work.protocol.format == 1 and (args.amendments or args.record):
        raise ToolError("`amendments` and `record` belong to protocol 2")
    stakes = amended_stakes(question, exposed, args.amendments or Amendments(), work.task.decision_time)
    shift = recalibration(work.get(args.record, Evidence)) if args.record else 0.0
    cards = write_cards(question, claims, exposed, work.protocol, args.actions, stakes=stakes, shift=shift)
    return _keep_cards(work, cards, [name for name in (args.exposure, args.record) if name], traced=True)


class UploadDecisionCards(Record):
    cards: tuple[DecisionCard, ...] = Field(min_length=1, max_length=50)


@tool("each", per_task=True)
def upload_decision_cards(work: Workspace, args: UploadDecisionCards) -> Json:
    """Makes an artifact of your own Decision Cards. An answer that uses it is marked untraced."""
    _question(work)
    return _keep_cards(work, DecisionCards(args.cards), [], traced=False)


class ClaimActions(Record):
    cards: Name = Field(description="A decision_cards artifact.")


@tool("free")
def claim_actions(work: Workspace, args: ClaimActions) -> Json:
    """Writes one claim for each card's action, for T4 to pass on."""
    threats = {threat.place: threat for threat in _question(work).threats}
    cards = work.get(args.cards, DecisionCards).cards
    if any(card.place not in threats for card in cards):
        raise ToolError("the cards were made for other threats")
    return {"claims": [work.file_claim(action_claim(threats[c.place], c, work.task.contract)) for c in cards]}
