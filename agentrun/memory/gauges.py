"""Learns how far each gauge that an episode bought was from the reference radar. A gauge has its own lineage."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from agentrun.memory.bank import Access, StoredShelf
from agentrun.memory.forecasts import STALE_FEEDBACK, poison
from agentrun.memory.models import Awaited, Item
from agentrun.memory.reliability import Entry
from agentrun.memory.tallies import Lesson, Tally
from agentrun.runs.cases import Staged
from agentrun.runs.models import Result, StoredEpisode
from benchmark.contracts.snapshot import Cube, Snapshot
from benchmark.tracks.nowcast import gauges
from benchmark.tracks.nowcast.gauges import AMOUNT, GaugeQuestion, table_at

Json = dict[str, Any]
RECORD_HOURS = 20.0
"""The weight of a bought record, which does not say how many hours it rests on."""


def _scope(group: str, gauge: str, region: Json) -> Json:
    return {"sources": [group], "gauge": gauge, "variable": AMOUNT, "lead_hours": 0.0, **region}


def _usable(access: Access, shelf: StoredShelf) -> Entry | None:
    head, policy = shelf.head, access.policy
    fresh = head and access.at - head.verified <= timedelta(days=min(policy.stale_days, policy.expiry_days))
    return head if head and fresh and head.tally.days >= policy.days_before_use else None


def recall(
    access: Access, groups: Mapping[str, Sequence[str]], region: Json
) -> dict[str, dict[str, tuple[Json, int]]]:
    """By group and gauge: its error in square roots of mm, and the number of the item that says so."""
    scopes = [_scope(group, gauge, region) for group, own in groups.items() for gauge in own]
    access.load(Item.Type.RELIABILITY, scopes)
    found: dict[str, dict[str, tuple[Json, int]]] = {group: {} for group in groups}
    for scope in scopes:
        if entry := _usable(access, StoredShelf(access, scope)):
            figures = {"rmse": entry.item.content["rmse"], "hours": entry.item.content["days"]}
            found[scope["sources"][0]][scope["gauge"]] = figures, entry.item.number
    return found


def note(
    access: Access, row: StoredEpisode, result: Result, staged: Staged, bought: set[str]
) -> Iterator[Awaited]:
    """The bought gauges' reports await the radar. A bought record starts the lineages that cannot be read."""
    question, snapshot = staged.case.tasks[result.position].asked(GaugeQuestion), staged.case.snapshot
    hour, region = question.basis.origin, access.bank.region(row.cube_id)
    if gauges.RECORD in bought:
        _seed(access, row, snapshot, question, region)
    reports = [
        {
            "scope": _scope(group, str(gauge), region),
            "amount": amount,
            "position": question.groups[group][gauge],
        }
        for group in sorted(bought & question.groups.keys())
        for gauge, amount in table_at(snapshot, group, AMOUNT, hour)["value"].dropna().items()
    ]
    if reports:
        delay = STALE_FEEDBACK if access.bank.options.get("feedback") == "stale" else gauges.TRUTH_DELAY
        body = {"hour": hour.isoformat(), "forecasts": reports}
        yield Awaited(bank=access.bank, episode=row, due=hour + delay, kind="gauges", body=body)


def _seed(
    access: Access, row: StoredEpisode, snapshot: Snapshot, question: GaugeQuestion, region: Json
) -> None:
    hour = question.basis.origin
    errors = table_at(snapshot, gauges.RECORD, gauges.ERROR, hour)["value"].dropna()
    scopes = [
        _scope(group, gauge, region)
        for group, variable in snapshot.series()
        if variable == AMOUNT
        for gauge in errors.index.intersection(table_at(snapshot, group, AMOUNT, hour).index)
    ]
    access.load(Item.Type.RELIABILITY, scopes)
    for scope in scopes:
        if not _usable(access, shelf := StoredShelf(access, scope, row.pk)):
            # The record gives an error's size, and not its sign.
            sums = RECORD_HOURS * np.array([[1, 0, 0, errors[scope["gauge"]] ** 2, 0, 0]]).T
            entry = Entry(Tally((scope["gauge"],), sums), "", hour - gauges.TRUTH_DELAY, row.decision_time)
            shelf.add(entry, shelf.head, None)


def verify(access: Access, awaited: Awaited, cube: Cube) -> None:
    """No hour goes into quarantine: a gauge that is suddenly wrong is what there is to learn."""
    hour = datetime.fromisoformat(awaited.body["hour"])
    cells = table_at(cube.truth(), gauges.TRUTH, AMOUNT, hour).dropna(subset="value")
    for report in awaited.body["forecasts"] if len(cells) else ():
        shelf, gauge = StoredShelf(access, report["scope"], awaited.episode_id), (report["scope"]["gauge"],)
        if shelf.head and shelf.head.verified >= hour:
            continue  # A repeat, or a bought record, has taught this hour.
        nearest = gauges.kilometres(cells["longitude"], cells["latitude"], *report["position"]).argmin()
        radar = np.sqrt([cells["value"].iloc[nearest]]) + poison(access, hour, "precipitation")
        miss = np.clip(np.sqrt(max(report["amount"], 0)) - radar, -gauges.LARGEST_MISS, gauges.LARGEST_MISS)
        lesson = Lesson(hour, awaited.due, "", gauge, (radar + miss).round(4), radar.round(4))
        past = shelf.head.tally if shelf.head else Tally.empty()
        tally = past.plus(gauge, lesson.sums(), 1 - access.policy.gauge_forgetting)
        shelf.add(Entry(tally, "", hour, awaited.due), shelf.head, lesson)
