"""Brings gold and calibrated judges into T4's utility as a version is published."""

from collections.abc import Callable, Sequence
from uuid import UUID

from agentrun.runs.models import Run
from annotation.gold.judges import COUNTED, Panel
from benchmark.contracts.task import UNREAD
from benchmark.labels.models import Tier
from benchmark.ranking.published import PublishedItem


def adjuster(runs: Sequence[Run]) -> Callable[[PublishedItem, UUID, Run], None]:
    """Returns `adjust(item, result_id, run)`, which rates the item in place if a rating of its result counts."""
    from benchmark.tracks.service.telling import message_utility, overruled

    protocols = {run.task_set.protocol_id: run.task_set.protocol for run in runs if run.task_set}
    panels = {number: Panel(COUNTED, protocol.rules.service) for number, protocol in protocols.items()}

    def adjust(item: PublishedItem, result: UUID, run: Run) -> None:
        if item["track"] != "T4" or item["outcome"] != "answered" or not run.task_set:
            return
        panel = panels[run.task_set.protocol_id]
        if not (rating := panel.rating(result, run.model)):
            return
        item["ratings"] = {COUNTED: {"value": rating.value, "tier": rating.tier, "by": rating.author}}
        item["unrated_utility"] = item["utility"]
        if not item["violations"]:
            measured = {metric["family"]: metric["sums"].get("total", 0) for metric in item["metrics"]}
            if rating.tier == Tier.GOLD:
                measured = overruled(measured, rating.value)
                item["metrics"] = [metric for metric in item["metrics"] if metric["family"] != UNREAD]
            item["utility"] = message_utility(measured, {COUNTED: rating.value}, panel.rules)
        sums = {"total": rating.value, "count": 1.0} if rating.value else {"count": 1.0}
        labels = item["metrics"][0]["labels"]
        item["metrics"] = [*item["metrics"], {"family": COUNTED, "labels": labels, "sums": sums}]

    return adjust
