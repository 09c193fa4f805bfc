"""Tools that only write to the ledger."""

from typing import Any, Literal

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from agentrun.ledger.events import BeliefEvent, DeviationEvent, HealthEvent
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Claim, Name, Probability, Prose


@tool("free")
def write_claim(work: Workspace, args: Claim) -> Json:
    """States a claim in canonical units, with the evidence or earlier claims behind it. Later tracks read it."""
    work.require_claims(args.based_on)
    return {"claim": work.file_claim(args)}


class Belief(Record):
    text: Prose
    details: dict[str, Any] = {}


@tool("free")
def note_belief(work: Workspace, args: Belief) -> Json:
    """Records what you believe now and why, for those who read the ledger."""
    work.ledger.write(BeliefEvent(type="belief", text=args.text, details=args.details))
    return {}


class Deviation(Record):
    workflow: Name
    step: Name
    reason: Prose
    evidence: tuple[Name, ...] = Field((), max_length=20, description="The artifacts that prompted it.")


@tool("free")
def note_deviation(work: Workspace, args: Deviation) -> Json:
    """Records that you left a workflow's step, and why. It is valid if it gives a reason and real evidence."""
    cited = bool(args.evidence) and all(name in work.record.artifacts for name in args.evidence)
    valid = cited and bool(args.reason.strip())
    work.ledger.write(
        DeviationEvent(
            type="deviation",
            workflow=args.workflow,
            step=args.step,
            reason=args.reason,
            evidence=args.evidence,
            valid=valid,
        )
    )
    return {"valid": valid}


class Health(Record):
    source: Name
    status: Literal["healthy", "suspect", "corrupt", "expired"]
    probability_faulty: Probability | None = None
    reason: Prose = ""


@tool("free")
def report_health(work: Workspace, args: Health) -> Json:
    """Reports a source's health. Once you call it corrupt or expired, using it uncorrected is a violation."""
    work.card(args.source)
    work.ledger.write(
        HealthEvent(
            type="health",
            source=args.source,
            status=args.status,
            probability_faulty=args.probability_faulty,
            reason=args.reason,
        )
    )
    if args.status in ("corrupt", "expired"):
        work.record.condemned[args.source] = f"it was reported {args.status}"
    return {}


MOST_TOKEN_REPORTS = 2000
"""Protocol 2 does not count a report as a call, so this bounds them."""


class Tokens(Record):
    input_tokens: int = Field(ge=0, le=10**9)
    output_tokens: int = Field(ge=0, le=10**9)


@tool("free")
def report_tokens(work: Workspace, args: Tokens) -> Json:
    """Adds to the count of language-model tokens that this episode used. Boards mark it as self-reported."""
    if work.token_reports == MOST_TOKEN_REPORTS:
        raise ToolError(
            f"an episode takes {MOST_TOKEN_REPORTS} reports; add several turns up in one", "over_budget"
        )
    work.token_reports += 1
    work.account.spent.tokens += args.input_tokens + args.output_tokens
    return {"tokens": work.account.spent.tokens}
