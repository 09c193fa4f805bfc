"""The status board: what the networks say of their sources, in prose.

A report names a trouble, and a later note says what came of it. Reports that stand and reports that are void are
drawn from the same troubles, so only their sense tells them apart. Some faults are not reported at all.
"""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from benchmark.conditions import phrases
from benchmark.conditions.documents import Document, document
from benchmark.conditions.kinds import in_drawn_order
from benchmark.conditions.sources import bearing_on, draw_victims
from benchmark.contracts.rules.conditions import ConditionRules
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Conditions, Task
from benchmark.tracks.wordings import wording

SOURCE, VARIABLE = "status", "bulletin"
_Entry = tuple[datetime, str]


def status_board(
    clean: Snapshot, conditions: Sequence[tuple[Task, Conditions]], rules: ConditionRules
) -> list[Document]:
    """One document for the sources that bear on the episode's tasks; none if no source does."""
    own = [(task, hidden) for task, hidden in conditions if task.track in ("T1", "T2")]
    if not own:
        return []
    entries = sorted(entry for task, hidden in own for entry in _entries(clean, task, hidden, rules))
    lines = [f"{time:%d %b %H:%M} UTC. {text}" for time, text in entries] or ["Nothing to report."]
    heading = f"STATUS OF SOURCES at {clean.decision_time:%d %b %H:%M} UTC"
    return [document(SOURCE, "Status bulletins of the sources", VARIABLE, [heading, *lines])]


def _entries(clean: Snapshot, task: Task, hidden: Conditions, rules: ConditionRules) -> Iterator[_Entry]:
    """Every source is named in exactly one report, so being named says nothing."""
    draw, bearing = random.Random(f"{hidden.seed} bulletins"), bearing_on(task, clean)
    now, span = clean.decision_time, timedelta(hours=5 if task.track == "T1" else 60)
    kinds = in_drawn_order(task.track, draw)
    if stands := bool(hidden.series) and draw.random() < rules.reported_share:
        name, named = hidden.fault, hidden.series
    else:
        candidates = ((kind.name, draw_victims(kind, bearing, draw)) for kind in kinds)
        name, named = next((found for found in candidates if found[1]), ("", ()))
    reports = [(name, named, stands)] if named else []
    for group in (bearing.radars + bearing.rain_models, bearing.models, bearing.observations):
        if rest := tuple(series for series in group if series not in named):
            victims = bearing.part_of(rest[0])
            reports.append(
                (next(k.name for k in in_drawn_order(task.track, draw) if k.victims == victims), rest, False)
            )
    for name, series, stands in reports:
        yield from _report(name, [source for source, _ in series], stands, now, span, hidden.split, draw)


def _report(
    kind: str,
    sources: list[str],
    stands: bool,
    now: datetime,
    span: timedelta,
    split: str,
    draw: random.Random,
) -> Iterator[_Entry]:
    named = " and ".join(filter(None, [", ".join(sources[:-1]), sources[-1]]))
    ticket, opened = f"#{draw.randrange(1000, 10000)}", now - span * draw.uniform(0.5, 1)
    times = {
        "past": f"{opened + (now - opened) * draw.uniform(0.05, 0.15):%d %b %H:%M}",
        "future": f"{now + span * draw.uniform(0.7, 1.5):%d %b %H:%M}",
    }
    trouble = wording(phrases.TROUBLES[kind], split, draw).format(s=named)
    outcome = phrases.OUTCOMES.sentence(stands, split, draw, **times)
    yield opened, f"{ticket} {trouble}"
    yield opened + (now - opened) * draw.uniform(0.2, 0.6), f"{ticket} {outcome}"
