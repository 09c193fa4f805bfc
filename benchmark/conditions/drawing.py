"""Poses a track's tasks, and under protocol 2 draws each one's hidden conditions. No draw looks at truth."""

import random

from benchmark.conditions import amending
from benchmark.conditions.kinds import in_drawn_order
from benchmark.conditions.sources import bearing_on, draw_victims
from benchmark.conditions.twins import edits_for
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.snapshot import Series
from benchmark.contracts.task import Conditions, Task, Track
from benchmark.quality.examination import examine
from benchmark.quality.indicators import unusual
from benchmark.tracks import registry
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gauges import NATURAL

FAULTED_TRACKS: tuple[Track, ...] = ("T1", "T2", "T3")
_SEVERITIES = (0.6, 1.0)
_FRAMES_EXAMINED = 4


def pose_track(setting: Setting, track: Track) -> list[Task]:
    """The tasks of one track at one snapshot."""
    return with_conditions(setting, registry.pose(setting, track))


def with_conditions(setting: Setting, tasks: list[Task]) -> list[Task]:
    """Of one track."""
    if (rules := setting.protocol.conditions) is None:
        return tasks

    def drawn(task: Task, order: int) -> Task:
        seed = setting.secret_seed(task.track, order)
        faulty = random.Random(seed).random() < rules.faulty_share and not has_natural_faults(task)
        return (faulty and with_fault(setting, task, seed)) or sound(setting, task, seed)

    return [drawn(task, order) for order, task in enumerate(tasks)]


def _hiding(task: Task, setting: Setting, seed: int, **conditions: object) -> Task:
    terms = task.hidden.terms if task.hidden else {}
    hidden = Conditions.model_validate({"seed": seed, "split": setting.split, "terms": terms, **conditions})
    return task.model_copy(update={"hidden": hidden})


def has_natural_faults(task: Task) -> bool:
    """Its sources are broken already, so nothing is injected."""
    return task.hidden is not None and task.hidden.fault == NATURAL


def sound(setting: Setting, task: Task, seed: int) -> Task:
    """The task with no fault. It is a look-alike if its sound evidence looks faulty all the same."""
    if task.hidden and has_natural_faults(task):
        return _hiding(task, setting, seed, **task.hidden.model_dump(include={"state", "fault", "series"}))
    if task.track == "T3":
        alarming = amending.has_alarming_void_notice(seed)
    else:
        bearing = bearing_on(task, setting.snapshot)
        # One jumpy model is usually wrong. When most of them jump, it is the weather that has turned.
        looks = [_looks_faulty(setting, series) for series in bearing.radars[:1] or bearing.models]
        alarming = sum(looks) > len(looks) / 2
    return _hiding(task, setting, seed, state="look-alike" if alarming else "clean")


def _looks_faulty(setting: Setting, series: Series) -> bool:
    def look() -> bool:
        snapshot = setting.snapshot
        items = snapshot.objects_of(*series)
        newest = [o for o in items[-_FRAMES_EXAMINED:] if o.issue_time == items[-1].issue_time]
        evidence = Evidence(snapshot.card(series[0]).kind, tuple(Piece.of(snapshot, item) for item in newest))
        return bool(unusual(evidence, examine(evidence, snapshot)))

    return setting.remember(f"looks of {series}", look)


def with_fault(setting: Setting, task: Task, seed: int, kind: str = "") -> Task | None:
    """The task with a fault of this kind, or of one drawn by weight. None if none fits."""
    draw = random.Random(f"{seed} fault")
    if task.track == "T3":
        found = amending.draw_terms(setting, task, draw, kind)
        return found and _hiding(
            task, setting, seed, state="faulty", fault=found[0], terms=found[1].model_dump()
        )
    bearing, severity = bearing_on(task, setting.snapshot), round(draw.uniform(*_SEVERITIES), 2)
    for fault in in_drawn_order(task.track, draw):
        if kind in ("", fault.name) and (series := draw_victims(fault, bearing, draw)):
            faulty = _hiding(
                task, setting, seed, state="faulty", fault=fault.name, series=series, severity=severity
            )
            if faulty.hidden and edits_for(setting.snapshot, faulty.hidden):
                return faulty
    return None
