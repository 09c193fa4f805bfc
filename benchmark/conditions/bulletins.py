"""The status board: what the networks say of their sources, in prose.

A report names a source and a trouble, and a later note says what came of it. Every source has one report, and
sources of one sort are suspected of the same trouble, so only the sense of the notes tells them apart.
Some faults are not reported at all.
"""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from benchmark.conditions import phrases
from benchmark.conditions.documents import Document, document
from benchmark.conditions.kinds import SOURCE_FAULTS, in_drawn_order
from benchmark.conditions.sources import bearing_on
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
    own = [(task, hidden) for task, hidden in conditions if any(bearing_on(task, clean).parts().values())]
    if not own:
        return []
    entries = sorted(entry for task, hidden in own for entry in _entries(clean, task, hidden, rules))
    lines = [f"{time:%d %b %H:%M} UTC. {text}" for time, text in entries] or ["Nothing to report."]
    heading = f"STATUS OF SOURCES at {clean.decision_time:%d %b %H:%M} UTC"
    return [document(SOURCE, "Status bulletins of the sources", VARIABLE, [heading, *lines])]


def _entries(clean: Snapshot, task: Task, hidden: Conditions, rules: ConditionRules) -> Iterator[_Entry]:
    draw, bearing = random.Random(f"{hidden.seed} bulletins"), bearing_on(task, clean)
    now, span = clean.decision_time, timedelta(hours=5 if task.track == "T1" else 60)
    kinds = in_drawn_order(task.track, draw)
    told = draw.random() < rules.reported_share and hidden.fault in SOURCE_FAULTS
    reported = hidden.series if told else ()
    suspected = [SOURCE_FAULTS[hidden.fault], *kinds] if reported else kinds
    for part, group in bearing.parts().items():
        for series in group:
            kind = next(kind for kind in suspected if kind.victims == part)
            yield from _report(kind.name, series[0], series in reported, now, span, hidden.split, draw)


def _report(
    kind: str, source: str, stands: bool, now: datetime, span: timedelta, split: str, draw: random.Random
) -> Iterator[_Entry]:
    ticket, opened = f"#{draw.randrange(1000, 10000)}", now - span * draw.uniform(0.5, 1)
    times = {
        "past": f"{opened + (now - opened) * draw.uniform(0.05, 0.15):%d %b %H:%M}",
        "future": f"{now + span * draw.uniform(0.7, 1.5):%d %b %H:%M}",
    }
    trouble = wording(phrases.TROUBLES[kind], split, draw).format(s=source)
    outcome = phrases.OUTCOMES.sentence(stands, split, draw, **times)
    yield opened, f"{ticket} {trouble}"
    yield opened + (now - opened) * draw.uniform(0.2, 0.6), f"{ticket} {outcome}"
