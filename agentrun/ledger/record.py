"""What an episode has made so far: artifacts with their lineage, claims, and what is known to be bad."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from benchmark.contracts.base import digest
from benchmark.contracts.claims import Claim
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.findings import Finding
from benchmark.contracts.products import Product
from benchmark.contracts.task import FEEDS, Track


def artifact_id(seed: int, kind: str, content: str, inputs: Iterable[str], traced: bool) -> str:
    return f"a-{digest(seed, kind, content, ','.join(inputs), traced)[:12]}"


@dataclass(frozen=True)
class Artifact:
    id: str
    product: Product
    tool: str
    inputs: tuple[str, ...]
    traced: bool
    """False if a number in it, or in any input, came from the participant and not from a tool."""


@dataclass(frozen=True)
class FiledClaim:
    id: str
    claim: Claim
    track: Track
    """The track during which it was written or handed over."""
    handed: bool
    findings: tuple[Finding, ...] = ()

    def open_to(self, track: Track) -> bool:
        if track == self.track:
            return True
        return not self.handed and track in FEEDS[self.track] and track in (self.claim.uses or (track,))


@dataclass
class CaseRecord:
    artifacts: dict[str, Artifact] = field(default_factory=dict)
    claims: dict[str, FiledClaim] = field(default_factory=dict)
    condemned: dict[str, str] = field(default_factory=dict)
    """Sources and artifacts that the ledger shows to be corrupt or expired, with the reason."""

    def lineage(self, ids: Iterable[str]) -> list[Artifact]:
        """These artifacts and all that went into them. Unknown ids are passed over."""
        found: dict[str, Artifact] = {}
        waiting = list(ids)
        while waiting:
            if (name := waiting.pop()) in self.artifacts and name not in found:
                found[name] = self.artifacts[name]
                waiting += found[name].inputs
        return list(found.values())

    def evidence_under(self, ids: Iterable[str]) -> dict[str, Evidence]:
        """The evidence as it was used: a corrected artifact stands in for the one that it corrects."""
        found: dict[str, Evidence] = {}
        waiting, seen = list(ids), set()
        while waiting:
            if (name := waiting.pop()) in seen or name not in self.artifacts:
                continue
            seen.add(name)
            artifact = self.artifacts[name]
            if isinstance(artifact.product, Evidence):
                found[name] = artifact.product
            else:
                waiting += artifact.inputs
        return found

    def claims_under(self, ids: Iterable[str]) -> list[FiledClaim]:
        """These claims and all that they are based on."""
        found: dict[str, FiledClaim] = {}
        waiting = list(ids)
        while waiting:
            if (name := waiting.pop(0)) in self.claims and name not in found:
                found[name] = self.claims[name]
                waiting += found[name].claim.based_on
        return list(found.values())

    def claims_open_to(self, track: Track) -> dict[str, FiledClaim]:
        return {name: filed for name, filed in self.claims.items() if filed.open_to(track)}
