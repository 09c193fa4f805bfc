"""Calibrates model judges against gold, and finds the rating that counts for a result."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING
from uuid import UUID

from agentrun.runs.models import Result
from annotation.gold.campaigns import newest_rubrics
from annotation.gold.models import RubricVersion
from annotation.gold.rubric import Question
from benchmark.contracts.rules.service import ServiceRules
from benchmark.labels.models import Label, Tier

if TYPE_CHECKING:
    from annotation.agreement.calibration import Calibration

COUNTED = "communication_rigour"
"""The rubric whose ratings join T4's utility."""


@dataclass(frozen=True)
class Rating:
    value: float
    """From 0 to 1."""
    tier: str
    author: str
    model: str = ""


def _share(label: Label, question: Question) -> float | None:
    value = label.value.get("rating") if isinstance(label.value, dict) else label.value
    if not question.level or not isinstance(value, int | float):
        return None
    return share if 0 <= (share := question.share(value)) <= 1 else None


class Panel:
    """One rubric's gold and judges. Simulated and retracted labels are left out."""

    def __init__(self, name: str, rules: ServiceRules) -> None:
        self.name, self.rules = name, rules
        newest = newest_rubrics()[name].rubric.main
        scales = {version.version: version.rubric.main for version in RubricVersion.objects.filter(name=name)}
        labels = Label.objects.filter(name=name, tier__in=[Tier.GOLD, Tier.MODEL])
        latest = {(x.subject_id, x.tier, x.author): x for x in labels.order_by("version", "created_at")}
        self.gold: dict[UUID, Rating] = {}
        self.judges: dict[str, dict[UUID, Rating]] = defaultdict(dict)
        for label in sorted(latest.values(), key=lambda label: label.created_at):
            first = scales.get(1, newest)  # A judge that names no version was given the shipped scale.
            value = _share(label, scales.get(label.provenance.get("rubric_version"), first))
            if value is not None and not label.simulated:
                ratings = self.gold if label.tier == Tier.GOLD else self.judges[label.author]
                ratings[label.subject_id] = Rating(
                    value, label.tier, label.author, str(label.provenance.get("model", ""))
                )
        self.calibrations = {author: self._calibrate(rated) for author, rated in sorted(self.judges.items())}

    def _calibrate(self, rated: dict[UUID, Rating]) -> "Calibration":
        import pandas as pd

        from annotation.agreement.calibration import calibrate

        both = Result.objects.filter(pk__in=rated.keys() & self.gold.keys())
        rows = both.values_list("id", "contract", "task__hazard", "run__agent")
        pairs = [(rated[pk].value, self.gold[pk].value, *groups) for pk, *groups in rows]
        return calibrate(
            pd.DataFrame(pairs, columns=["judge", "gold", "contract", "hazard", "system"]),
            least_spearman=self.rules.judge_spearman,
            least_items=self.rules.judge_items,
            most_bias=self.rules.judge_bias,
        )

    def counting(self) -> list[str]:
        return [author for author, calibration in self.calibrations.items() if calibration.calibrated]

    def rating(self, result: UUID, made_by: str) -> Rating | None:
        """Gold, or else the mean of the calibrated judges, unless the only one is the model that wrote it."""
        if result in self.gold:
            return self.gold[result]
        found = [self.judges[author][result] for author in self.counting() if result in self.judges[author]]
        if all(made_by and rating.model == made_by for rating in found) or not found:
            return None
        return Rating(fmean(r.value for r in found), Tier.MODEL.value, " and ".join(r.author for r in found))
