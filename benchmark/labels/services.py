"""Writing labels, and finding the one that counts."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from benchmark.contracts.errors import Refusal
from benchmark.labels.models import PRECEDENCE, Label, Tier

_REQUIRED: dict[str, tuple[str, ...]] = {
    Tier.OBJECTIVE: (),
    Tier.DOCUMENTARY: ("sources",),
    Tier.MODEL: ("model", "prompt", "confidence"),
    Tier.GOLD: ("raters",),
}


def add_label(
    kind: str,
    subject: UUID,
    name: str,
    value: Any,
    *,
    tier: str,
    author: str,
    version: int = 1,
    provenance: dict[str, Any] | None = None,
    simulated: bool = False,
) -> Label:
    """Safe to repeat. Another value under the same author and version is refused."""
    provenance = provenance or {}
    if tier not in _REQUIRED:
        raise Refusal(f"the tier {tier!r} is none of A, B, C and D")
    if lacking := [key for key in _REQUIRED[tier] if key not in provenance]:
        raise Refusal(f"the provenance of a tier {tier} label needs {', '.join(lacking)}")
    if tier == Tier.GOLD and len(set(provenance["raters"])) < 2:
        raise Refusal("a tier D label needs two different raters")
    label, _ = Label.objects.get_or_create(
        subject_kind=kind,
        subject_id=subject,
        name=name,
        tier=tier,
        author=author,
        version=version,
        defaults={"value": value, "provenance": provenance, "simulated": simulated},
    )
    if label.value != value:
        raise Refusal(
            f"{author} has already given {label} another value; a correction needs a higher version"
        )
    return label


def is_retraction(label: Label) -> bool:
    return isinstance(label.value, dict) and "retracted" in label.value


def standing_labels(kind: str, subjects: Iterable[UUID]) -> dict[UUID, dict[str, Label]]:
    """For each subject and name, the label of the strongest tier, and within it the highest version.

    A simulated label never stands, and neither does one that its author has retracted.
    """
    labels = Label.objects.filter(subject_kind=kind, subject_id__in=list(subjects), simulated=False)
    ranked = sorted(labels, key=lambda x: (-PRECEDENCE.index(Tier(x.tier)), x.version, x.created_at))
    latest = {(x.subject_id, x.name, x.tier, x.author): x for x in ranked}
    standing: dict[UUID, dict[str, Label]] = defaultdict(dict)
    for label in ranked:
        if not is_retraction(latest[label.subject_id, label.name, label.tier, label.author]):
            standing[label.subject_id][label.name] = label
    return dict(standing)
