"""What T3 and T4 share: the threats that they inherit, and the claims that stand for them."""

from collections.abc import Mapping, Sequence
from typing import cast

from benchmark.contracts.claims import Claim, RiskLevel
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot, Truth
from benchmark.contracts.task import Hazard
from benchmark.tracks.contract import Setting
from benchmark.tracks.registry import contracts
from benchmark.tracks.threats import Threat, ThreatContract, ThreatQuestion, risk_level


class Inherited(ThreatQuestion):
    asked_by: str
    """The T1 or T2 contract that these threats come from."""

    @property
    def contract(self) -> ThreatContract:
        return cast(ThreatContract, contracts()[self.asked_by])

    def standard_claims(self, snapshot: Snapshot, protocol: Protocol) -> list[Claim]:
        chances = self.contract.reference(self, snapshot, protocol)
        return [threat.claim(chance, protocol) for threat, chance in zip(self.threats, chances, strict=True)]

    def happened(self, truth: Truth) -> Sequence[bool]:
        return self.contract.happened(self, truth)


def inherited(setting: Setting) -> list[Inherited]:
    """One set of threats a hazard: the nowcast's where there is one, since it is the more pressing."""
    found: dict[Hazard, Inherited] = {}
    for contract in contracts().values():
        for question in contract.questions(setting) if isinstance(contract, ThreatContract) else ():
            found.setdefault(question.threats[0].hazard, Inherited(**dict(question), asked_by=contract.name))
    return list(found.values())


def standing_claims(threats: Sequence[Threat], claims: Mapping[str, Claim]) -> dict[str, str]:
    """By place, the id of the claim that gives its probability.

    That is the first. A participant can replace its own on new evidence, but never one that it was handed.
    """
    standing: dict[str, str] = {}
    for name, claim in claims.items():
        if claim.probability is None or not any(threat.matches(claim) for threat in threats):
            continue
        earlier = claims[standing.setdefault(claim.place, name)].evidence
        if earlier and {cited.artifact for cited in claim.evidence} - {cited.artifact for cited in earlier}:
            standing[claim.place] = name
    return standing


def level_of(claim: Claim, protocol: Protocol) -> RiskLevel:
    return claim.risk_level or risk_level(claim.probability or 0, protocol)
