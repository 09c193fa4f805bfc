"""Brings gold and calibrated judges into T4's utility as a version is published."""

import math
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from agentrun.runs.models import Run
from annotation.gold.judges import COUNTED, Panel
from benchmark.contracts.rules.service import ServiceRules
from benchmark.contracts.task import MetricSums

_CHECKS = tuple(ServiceRules().weights)


def adjuster(runs: Sequence[Run]) -> Callable[[dict[str, Any], UUID, Run], None]:
    from benchmark.tracks.service.telling import weighted_mean

    protocols = {run.task_set.protocol_id: run.task_set.protocol for run in runs if run.task_set}
    panels = {number: Panel(COUNTED, protocol.rules.service) for number, protocol in protocols.items()}

    def adjust(item: dict[str, Any], result: UUID, run: Run) -> None:
        if item["track"] != "T4" or item["outcome"] != "answered" or not run.task_set:
            return
        panel = panels[run.task_set.protocol_id]
        if not (rating := panel.rating(result, run.model)):
            return
        factors = {metric["family"]: metric["sums"].get("total", 0) for metric in item["metrics"]}
        checks = {name: factors.pop(name) for name in _CHECKS if name in factors}
        item["ratings"] = {COUNTED: {"value": rating.value, "tier": rating.tier, "by": rating.author}}
        item["unrated_utility"] = item["utility"]
        if not item["violations"]:
            mean = weighted_mean(checks, {COUNTED: rating.value}, panel.rules)
            item["utility"] = round(mean * math.prod(factors.values()), 9)
        sums = MetricSums.of(COUNTED, {"total": rating.value, "count": 1}, **item["metrics"][0]["labels"])
        item["metrics"] = [*item["metrics"], sums.model_dump(mode="json")]

    return adjust
