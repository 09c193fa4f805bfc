"""From an episode's hidden conditions to the snapshot and the prices that its participant meets."""

import random
from collections.abc import Sequence
from typing import Any

from benchmark.conditions import bulletins, notices
from benchmark.conditions.amending import Prospects
from benchmark.conditions.documents import WithDocuments
from benchmark.conditions.harms import misplaced_storms
from benchmark.conditions.kinds import SOURCE_FAULTS
from benchmark.contracts.base import iso
from benchmark.contracts.protocol import Protocol, Terms
from benchmark.contracts.rules.conditions import ConditionRules
from benchmark.contracts.snapshot import Series, Snapshot
from benchmark.contracts.task import Conditions, Task
from benchmark.faults.injection import Injected, inject, manifest_of, manifest_part
from benchmark.faults.kind import Kind, Target
from benchmark.faults.twin import Edit, Twin
from benchmark.tracks.nowcast.gauges import NATURAL

Edits = dict[Series, tuple[Edit, str]]
"""Each with what it does, in words."""


def edits_for(snapshot: Snapshot, hidden: Conditions) -> Edits:
    """What a task's fault does to each series of its sources; nothing if it does not fit them all."""
    kind, found = SOURCE_FAULTS[hidden.fault], {}
    for source, variable in hidden.series:
        # A radar's other variables would be a way round its fault.
        own = [
            s for s in snapshot.series() if s[0] == source and (kind.victims == "radars" or s[1] == variable)
        ]
        for series in own:
            target = Target(snapshot, series, hidden.severity, hidden.seed)
            passed_on = kind.victims == "radars" and target.is_forecast
            if change := (misplaced_storms if passed_on else kind.change)(target):
                found[series] = change
    return found if found.keys() >= set(hidden.series) else {}


def twin_for(
    clean: Snapshot,
    tasks: Sequence[Task],
    protocol: Protocol,
    fault: str = "",
    *,
    severity: float = 0.7,
    seed: int = 0,
) -> Injected:
    """The tasks' own conditions, if they have any, and on top of them the `fault` that a run asks for."""
    conditions = [(task, task.hidden) for task in tasks if task.hidden]
    if not conditions or protocol.conditions is None:
        return inject(clean, tasks, fault, severity=severity, seed=seed)
    snapshot, parts = clean, []
    for _, hidden in conditions:
        if hidden.fault == NATURAL:
            parts += _natural_parts(hidden)
        elif hidden.series:
            edits = edits_for(snapshot, hidden)
            snapshot = Twin(snapshot, {series: edit for series, (edit, _) in edits.items()})
            parts += [_source_part(hidden, series, edits) for series in hidden.series if edits]
        elif hidden.fault:
            parts.append(
                manifest_part(
                    Kind(hidden.fault, "terms", ""), 1.0, "the decision's terms differ", applied=True
                )
            )
    asked = inject(snapshot, tasks, fault, severity=severity, seed=seed)
    parts += asked.manifest["parts"] if asked.manifest else []
    documents = [
        *bulletins.status_board(clean, conditions, protocol.conditions),
        *(
            document
            for task, hidden in conditions
            if task.track == "T3"
            for document in notices.write(task, hidden, Prospects(task, clean, protocol))
        ),
    ]
    snapshot = WithDocuments(asked.snapshot, documents)
    terms = _terms(snapshot, conditions[0][1].seed, protocol.conditions, asked.terms)
    manifest = manifest_of(fault, severity, parts)
    if manifest["applied"]:  # A fault that several sources share is one fault.
        kinds = dict.fromkeys(part["kind"] for part in parts if part["applied"])
        manifest |= {"kind": "+".join(kinds), "family": parts[0]["family"] if len(kinds) == 1 else "compound"}
    manifest["look_alike"] = not manifest["applied"] and any(h.state == "look-alike" for _, h in conditions)
    return Injected(snapshot, terms, manifest)


def _natural_parts(hidden: Conditions) -> list[dict[str, Any]]:
    """Gauges' flags are weak labels, so their task counts as naturally faulty even where they name no source."""
    flagged, words = Kind(NATURAL, "physics", ""), hidden.terms["sign"]
    return [
        manifest_part(
            flagged,
            1.0,
            f"{source}: {words}",
            applied=True,
            source=source,
            variable=variable,
            variables=[variable],
        )
        for source, variable in hidden.series
    ] or [manifest_part(Kind(NATURAL, "terms", ""), 1.0, "no gauge nearby is flagged", applied=True)]


def _source_part(hidden: Conditions, series: Series, edits: Edits) -> dict[str, Any]:
    kind, (edit, words) = SOURCE_FAULTS[hidden.fault], edits[series]
    return manifest_part(
        Kind(kind.name, kind.family, ""),
        hidden.severity,
        f"{series[0]}: {words}",
        applied=True,
        source=series[0],
        variable=series[1],
        variables=sorted(variable for source, variable in edits if source == series[0]),
        objects=len(edit.added),
        since=iso(edit.start),
    )


def _terms(snapshot: Snapshot, seed: int, rules: ConditionRules, asked: Terms) -> Terms:
    """Each source's factors depend on the seed and its name alone, so they say nothing of a fault."""

    def factors(what: str, bounds: tuple[float, float], given: dict[str, float]) -> dict[str, float]:
        return {
            source: round(random.Random(f"{seed} {what} {source}").uniform(*bounds), 1) * given.get(source, 1)
            for source in dict.fromkeys(source for source, _ in snapshot.series())
        }

    return Terms(
        price=factors("price", rules.price_range, asked.price),
        latency=factors("latency", rules.latency_range, asked.latency),
        budget=asked.budget,
    )
