"""Tools for the tasks that ask about threats."""

from pydantic import Field

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import tool
from agentrun.episode.workspace import Workspace
from benchmark.contracts.base import Record
from benchmark.contracts.claims import Citation, Name, Probability
from benchmark.tracks.registry import contracts
from benchmark.tracks.threats import ThreatContract, ThreatProbabilities, ThreatQuestion


def threat_question(work: Workspace) -> ThreatQuestion:
    if not isinstance(contracts()[work.task.contract], ThreatContract):
        raise ToolError(f"the task {work.task.contract} does not ask for the probabilities of threats")
    return work.task.asked(ThreatQuestion)


class UploadThreatProbabilities(Record):
    probabilities: dict[Name, Probability] = Field(description="By place, for every threat of the task.")
    evidence: tuple[Name, ...] = Field((), max_length=50, description="The artifacts that they rest on.")


@tool(per_task=True)
def upload_threat_probabilities(work: Workspace, args: UploadThreatProbabilities) -> Json:
    """Makes an artifact of your own probabilities. An answer that uses it is marked untraced."""
    threats = threat_question(work).threats
    if differing := sorted({threat.place for threat in threats} ^ args.probabilities.keys()):
        raise work.refusal(
            f"give one probability for each threat and no other; {differing[0]!r} is missing or unknown",
            f"The places are: {'; '.join(threat.place for threat in threats)}",
        )
    given = [args.probabilities[threat.place] for threat in threats]
    return work.keep(ThreatProbabilities.rounded(threats, given), work.existing(args.evidence), traced=False)


class ClaimThreats(Record):
    forecast: Name = Field(description="A threat_probabilities artifact.")


@tool("free")
def claim_threats(work: Workspace, args: ClaimThreats) -> Json:
    """Writes one claim for each threat, with its probability and risk level, for T3 and T4 to build on."""
    forecast = work.get(args.forecast, ThreatProbabilities)
    cited = {"evidence": (Citation(artifact=args.forecast),)}
    pairs = zip(forecast.threats, forecast.probabilities, strict=True)
    return {"claims": [work.file_claim(t.claim(p, work.protocol).model_copy(update=cited)) for t, p in pairs]}
