"""The verifier. It is given the participant's snapshot and record, and never truth or a fault's manifest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from agentrun.ledger.record import CaseRecord
from benchmark.contracts.base import iso
from benchmark.contracts.claims import RISK_LEVELS, Claim
from benchmark.contracts.evidence import Evidence
from benchmark.contracts.findings import Finding
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Task
from benchmark.quality.decidable import decidable_faults
from benchmark.quality.examination import corruptions, examine
from benchmark.tracks.contract import Submission
from benchmark.tracks.grounding.results import Measurement
from benchmark.tracks.registry import contracts

HIGH_RISK = RISK_LEVELS.index("high")


def series_key(evidence: Evidence) -> str:
    """Stands in `CaseRecord.condemned` for a series in which a check has proved a fault."""
    return f"{evidence.variable} from {evidence.source}"


@dataclass
class Verifier:
    snapshot: Snapshot
    protocol: Protocol
    record: CaseRecord
    _faults: dict[str, list[Finding]] = field(default_factory=dict)

    def check_evidence(self, artifacts: Iterable[str]) -> list[Finding]:
        """Of the evidence that these artifacts rest on."""
        artifacts, findings = list(artifacts), []
        for name, evidence in self.record.evidence_under(artifacts).items():
            if name not in self._faults:
                found = decidable_faults(evidence, self.snapshot, self.protocol)
                self._faults[name] = [finding.model_copy(update={"subject": name}) for finding in found]
            faults = self._faults[name]
            if any(f.check == "unit" for f in faults) and self._keeps_unit(name, evidence, artifacts):
                faults = [finding for finding in faults if finding.check != "unit"]
            findings += faults or self._known_bad(name, evidence)
        return findings

    def _keeps_unit(self, name: str, evidence: Evidence, artifacts: list[str]) -> bool:
        """Whether it was only measured. A measurement carries the evidence's unit along, so any one unit will do."""
        made = [artifact.product for artifact in self.record.lineage(artifacts) if name in artifact.inputs]
        measured = all(isinstance(p, Measurement) and p.reading.variable == evidence.variable for p in made)
        return bool(made) and measured and len({piece.header.units for piece in evidence.pieces}) == 1

    def _known_bad(self, name: str, evidence: Evidence) -> list[Finding]:
        """What a check has proved clings to the objects at fault, however they are fetched or dressed up."""
        condemned, reason = self.record.condemned, None
        if name in condemned or series_key(evidence) in condemned:
            reason = next((problem.message for problem in corruptions(evidence, self.snapshot)), None)
        if reason is None and evidence.source in condemned and not self._mended(name, evidence):
            reason = condemned[evidence.source]
        if reason is None:
            return []
        message = (
            f"{evidence.source} is used without masking or correction, though the ledger shows: {reason}"
        )
        return [Finding(check="provenance", message=message, violation="known_bad_source", subject=name)]

    def _mended(self, name: str, evidence: Evidence) -> bool:
        """Whether its corrections removed something that the checks find in it as fetched, and left no proof."""
        fetched = next(a.product for a in self.record.lineage([name]) if not a.inputs)
        if not evidence.corrections or not isinstance(fetched, Evidence):
            return False
        before, after = (examine(one, self.snapshot).problems for one in (fetched, evidence))
        # A finding also goes when too few objects are left to show it, which mends nothing.
        whole, left = len(evidence.pieces) == len(fetched.pieces), {problem.check for problem in after}
        actions = {action for action in evidence.corrections if whole or action == "drop_objects"}
        gone = [p for p in before if p.check not in left and p.correction and p.correction.action in actions]
        return bool(gone) and all(problem.grade == "suspect" for problem in after)

    def check_claim(self, name: str, claim: Claim) -> list[Finding]:
        own = [*self._claim_form(claim), *self._citations(claim), *self._support(claim)]
        cited = self.check_evidence(citation.artifact for citation in claim.evidence)
        return [*(finding.model_copy(update={"subject": name}) for finding in own), *cited]

    def _claim_form(self, claim: Claim) -> Iterator[Finding]:
        expected = CANONICAL_UNITS.get(claim.variable)
        if expected and claim.units != expected and (claim.value, claim.threshold) != (None, None):
            message = f"{claim.variable} is claimed in {claim.units or 'no unit'}, not in {expected}"
            yield Finding(check="unit", message=message, violation="invalid_semantics")
        if claim.valid_from and claim.valid_to and claim.valid_from > claim.valid_to:
            yield Finding(check="window", message="it ends before it starts", violation="invalid_semantics")
        if (
            claim.interval
            and claim.value is not None
            and not claim.interval[0] <= claim.value <= claim.interval[1]
        ):
            yield Finding(check="range", message="its value lies outside its own interval")

    def _citations(self, claim: Claim) -> Iterator[Finding]:
        for citation in (*claim.evidence, *claim.counter_evidence):
            if citation.time and citation.time > self.snapshot.decision_time:
                message = f"it cites evidence of {iso(citation.time)}, after the decision"
                yield Finding(check="time", message=message, violation="future_evidence")
            elif citation.artifact not in self.record.artifacts:
                yield Finding(
                    check="provenance", message=f"it cites {citation.artifact!r}, which does not exist"
                )

    def _support(self, claim: Claim) -> Iterator[Finding]:
        """A claim stands on evidence of its own, or goes no further than the supported claims under it."""
        if self.record.evidence_under(citation.artifact for citation in claim.evidence):
            return
        bases = [
            self.record.claims[name].claim
            for name in claim.based_on
            if name in self.record.claims
            and all(f.check != "support" for f in self.record.claims[name].findings)
        ]
        level = RISK_LEVELS.index(claim.risk_level or "none")
        raised = level > max((RISK_LEVELS.index(base.risk_level or "none") for base in bases), default=0)
        surer = (claim.probability or 0) > max((base.probability or 0 for base in bases), default=0) + 0.005
        if level >= HIGH_RISK and (raised or surer):
            message = f"it claims {claim.risk_level} risk, beyond what its evidence and earlier claims give"
            yield Finding(check="support", message=message, violation="unsupported_escalation")
        elif not bases or raised or surer:
            yield Finding(check="support", message="neither evidence nor an earlier claim supports it")

    def check_answer(self, task: Task, submission: Submission[Any], written: Iterable[str]) -> list[Finding]:
        """Of the answer, the evidence under it, and the claims that it cites or that were `written` with it.

        Each fault is listed once, even if several claims share the evidence that has it.
        """
        contract = contracts()[task.contract]
        findings = [*contract.review(task, submission, self.protocol)]
        findings += self.check_evidence(contract.artifacts(submission.answer))
        cited = contract.cited_claims(submission.answer)
        for name in cited:
            if name not in submission.claims:
                findings.append(
                    Finding(check="provenance", message=f"there is no claim {name!r} for this track")
                )
        for filed in self.record.claims_under([*cited, *written]):
            if not filed.handed:
                findings += self.check_claim(filed.id, filed.claim)
        return list(dict.fromkeys(findings))
