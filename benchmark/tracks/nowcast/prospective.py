"""Poses rain nowcasts whose truth does not exist yet."""

from datetime import datetime, timedelta

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube, Snapshot
from benchmark.contracts.task import Task
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.probabilities import GridQuestion
from benchmark.tracks.nowcast.radar import minutes_after
from benchmark.tracks.nowcast.rain import NeighbourhoodRain, PointRain, fresh_radar

_PROMISED_STEP_MINUTES = 5


def pose_ahead(snapshot: Snapshot, deadline: datetime, protocol: Protocol) -> list[Task]:
    """As if frames will keep coming, and only for events that begin after the deadline."""
    nothing = Cube([], {}, snapshot.load).truth()
    if not (radar := fresh_radar(Setting(snapshot, nothing, protocol))):
        return []
    newest, rules = radar[1][-1], protocol.nowcast
    longest = max(*rules.leads_minutes, *(end for _, end in rules.windows_minutes))
    times = (newest.valid_time + timedelta(minutes=m) for m in range(0, longest + 1, _PROMISED_STEP_MINUTES))
    promised = Cube(
        [newest.model_copy(update={"valid_time": time}) for time in times], {}, snapshot.load
    ).truth()
    tasks = []
    for contract in (PointRain(), NeighbourhoodRain()):
        for task in contract.pose(Setting(snapshot, promised, protocol)):
            question = task.asked(GridQuestion)
            if ahead := tuple(
                e for e in question.events if e.start_minutes > minutes_after(question.origin, deadline)
            ):
                params = question.model_copy(update={"events": ahead}).model_dump(mode="json")
                tasks.append(task.model_copy(update={"params": params}))
    return tasks


def last_target(task: Task) -> datetime:
    question = task.asked(GridQuestion)
    return question.origin + timedelta(minutes=max(asked.end_minutes for asked in question.events))
