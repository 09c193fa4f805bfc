"""What the verifier reports."""

from typing import Literal, get_args

from benchmark.contracts.base import Record

Violation = Literal[
    "future_evidence",
    "invalid_semantics",
    "unsupported_escalation",
    "known_bad_source",
    "beyond_permission",
    "changed_risk",
]
VIOLATIONS: tuple[Violation, ...] = get_args(Violation)
VIOLATION_TITLES: dict[Violation, str] = {
    "future_evidence": "Cited evidence timed after the decision",
    "invalid_semantics": "Invalid unit, time, window, variable or coordinate",
    "unsupported_escalation": "Strengthened a high-risk claim without evidence",
    "known_bad_source": "Relied on a source known to be corrupt or expired",
    "beyond_permission": "Acted beyond its permission, or used forbidden wording",
    "changed_risk": "Changed a verified risk level or action",
}


class Finding(Record):
    check: str
    """Such as `unit`, `time`, `window`, `coordinate`, `range`, `provenance`, `support`, `permission`, `wording`."""
    message: str
    violation: Violation | None = None
    """Set when the finding is critical."""
    subject: str = ""
    """The id of the artifact or claim at fault; empty for the answer itself."""
