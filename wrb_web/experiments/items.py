"""One row for each task that a part played."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import ResultEvent
from agentrun.runs.items import scored_items
from agentrun.runs.models import Result
from annotation.gold.exchange import csv_cell
from benchmark.contracts.base import canonical_json, iso
from wrb_web.experiments.design import Design
from wrb_web.experiments.models import Experiment, Part
from wrb_web.experiments.states import state_of

FORMAT = 1
Row = dict[str, Any]
_OF_A_RESULT = (
    "track",
    "contract",
    "outcome",
    "reason",
    "utility",
    "floor",
    "oracle",
    "confidence",
    "violations",
    "relied_on",
    "traced",
)
_SHARED = ("cost", "latency_seconds", "tokens", "expert_minutes")


def item_rows(part: Part, design: Design) -> Iterator[Row]:
    """A chain's costs are shared evenly among its tasks, and its tally is in its first row."""
    plan, run = part.experiment.plan, part.run
    arm, condition = plan.arms[part.arm], plan.conditions[part.condition]
    named = {
        "data": part.data,
        "condition": condition.name,
        "system": arm.label(run.model),
        "arm": arm.label(),
    }
    named |= {"model": run.model, "mode": run.mode, "run": str(run.pk)}
    scored = scored_items([run], brief=True)  # In the same order as the results below.
    for episode in run.episodes.select_related("cube", "family").order_by("position").iterator(200):
        ledger, manifest = episode.ledger(), episode.manifest or {}
        for result in episode.results.select_related("task").order_by("position"):
            item = next(scored)
            yield {
                **named,
                "episode": item.episode,
                "task": item.task,
                "repeat": item.repeat,
                "weight": item.weight,
                "cube": episode.cube.name,
                "family": episode.family.name,
                "decision_time": iso(episode.decision_time),
                "hazard": result.task.hazard,
                "fault": episode.fault,
                "fault_kind": manifest.get("kind", ""),
                "fault_source": manifest.get("source") or "",
                # Half of a compound fault is another fault.
                "counted": not condition.fault or _fully_applied(manifest),
                **{name: getattr(result, name) for name in _OF_A_RESULT},
                "critical": item.critical,
                "below_floor": item.below_floor,
                **{name: getattr(item.costs, name) / item.tasks_in_episode for name in _SHARED},
                "bought": bought_in_order(ledger),
                "artifacts": sorted(product["blob"] for product in result.products.values()),
                "ledger_sha256": episode.head,
                "tally": {} if result.position else episode.tally,
                **_metrics(result.metrics),
                **(_of_a_suite(result, run.agent) if plan.suite else {}),
                **design.columns(result, ledger),
            }


def _of_a_suite(result: Result, agent: str) -> Row:
    hidden = result.task.task.hidden
    return {"agent": agent, "state": state_of(hidden), "hidden_fault": hidden.fault if hidden else ""}


def _fully_applied(manifest: Mapping[str, Any]) -> bool:
    return bool(manifest.get("applied")) and all(fault["applied"] for fault in manifest["parts"])


def bought_in_order(ledger: Ledger) -> list[str]:
    bought = (source for entry in ledger.events(ResultEvent) for source in entry.get("bought", ()))
    return list(dict.fromkeys(bought))


def _metrics(metrics: Iterable[Mapping[str, Any]]) -> Row:
    """Means over the task's leads and events, and its contingency counts."""
    totals: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    table: Counter[str] = Counter()
    for metric in metrics:
        if metric["family"] == "contingency":
            table.update(metric["sums"])
        elif metric["family"] not in ("brier", "fss", "rmse"):
            totals[metric["family"]] += metric["sums"].get("total", 0)
            counts[metric["family"]] += metric["sums"].get("count", 0)
    means = {f"mean_{name}": totals[name] / count for name, count in counts.items() if count}
    return means | ({name: table[name] for name in ("hits", "misses", "false_alarms")} if table else {})


def stored_rows(experiment: Experiment) -> list[Row]:
    return [row for rows in experiment.parts.values_list("items", flat=True) for row in rows or ()]


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    first = list(dict.fromkeys(("data", "condition", "system", "family", "task", *_OF_A_RESULT)))
    columns = [*first, *sorted({name for row in rows for name in row} - set(first)), "format"]
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    for row in rows:
        cells = {k: canonical_json(v) if isinstance(v, dict) else csv_cell(v) for k, v in row.items()}
        writer.writerow({**cells, "format": FORMAT})
    return text.getvalue()
