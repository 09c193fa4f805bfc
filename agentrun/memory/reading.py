"""Answers an episode's questions to its memory. A reply goes into the ledger, with the items that it rests on."""

from datetime import datetime
from typing import Any

import numpy as np

from agentrun.memory import gauges, reliability
from agentrun.memory.bank import Access, StoredShelf, key_of, readable, standing
from agentrun.memory.experience import fault_chances
from agentrun.memory.models import Bank, Item
from agentrun.memory.reliability import Moment
from agentrun.memory.tallies import POOLED, Lesson, Tally
from agentrun.runs.models import Run, StoredEpisode

Json = dict[str, Any]
_INNER = ("stations", "side", "age_days", "of", "last_day", "unchecked")
_EPISODES_RETRIEVED, _EPISODES_SEARCHED = 20, 800


class Reader:
    def __init__(self, row: StoredEpisode) -> None:
        self.row = row
        self._kept: Access | None = None

    def __call__(self, request: Json) -> Json:
        access = self._access()
        if "blend" in request:
            return {"items": self._blend(access, request)}
        return (
            self._sources(access, request) if "versions" in request else self._listing(access.bank, request)
        )

    def _access(self) -> Access:
        from agentrun.memory.curator import curate

        if self._kept:
            return self._kept
        # The curator's job may be behind. Catching up here makes a read the same however the workers are timed.
        run = self.row.run
        access = Access(curate(run, before=self.row.position), self.row.decision_time, self.row.position)
        # An expert may step in between two reads, and a request that fails takes what it curated with it.
        if run.memory == "autonomous" and run.kind == Run.Kind.BUILT_IN:
            self._kept = access
        return access

    def _blend(self, access: Access, request: Json) -> list[Json]:
        """The sums at each of the task's times, or nothing unless it has them all."""
        region = access.bank.region(self.row.cube_id)
        place, stations = (request["variable"], request["window_hours"]), request["stations"]
        scopes = [
            reliability.blend_scope(request["blend"], *place, hours) | region
            for hours in request["leads_hours"]
        ]
        months = [time.month for time in request["times"]]
        seasons = [{**scope, "month": month} for scope, month in zip(scopes, months, strict=True)]
        access.load(Item.Type.RELIABILITY, [*scopes, *seasons])
        found = []
        for scope, time in zip(scopes, request["times"], strict=True):
            if access.policy.retrieval == "episodic":
                sums, numbers = _similar_days(access, scope, stations, time)
            elif recalled := reliability.recall(
                StoredShelf(access, scope),
                request["model_version"],
                stations,
                Moment(access.at, request["reported"]),
                time.month,
                access.policy,
            ):
                sums, numbers = recalled[0], [entry.item.number for entry in recalled[1]]
            else:
                numbers = []
            if not numbers:
                return []
            found.append({"item": numbers[0], "also": numbers[1:], "moments": sums.round(5).tolist()})
        return found

    def _sources(self, access: Access, request: Json) -> Json:
        region = access.bank.region(self.row.cube_id)
        place, policy = (request.get("variable", ""), request.get("window_hours", 0)), access.policy
        scopes = {
            source: [
                reliability.source_scope(source, *place, hours) | region for hours in request["leads_hours"]
            ]
            for source in request["versions"]
        }
        access.load(Item.Type.RELIABILITY, [scope for own in scopes.values() for scope in own])
        failures, found = fault_chances(access, self.row.position), {}
        for source, version in request["versions"].items():
            leads = [
                reliability.recall(
                    StoredShelf(access, scope),
                    version,
                    POOLED,
                    Moment(access.at, request["reported"]),
                    0,
                    policy,
                )
                for scope in scopes[source]
            ]
            known = [lead for lead in leads if lead] if all(leads) else []
            errors = Tally(POOLED, np.mean([sums for sums, _ in known], axis=0)).figures() if known else None
            if errors:
                errors["last_day"] = known[0][1][0].item.content.get("last_day")
            failed = failures.get(source, {"fault_chance": None, "items": []})
            items = [*(entries[0].item.number for _, entries in known), *failed["items"]]
            found[source] = {"errors": errors, "fault_chance": failed["fault_chance"], "items": items}
        for group, known_gauges in gauges.recall(access, request.get("gauges", {}), region).items():
            found[group]["gauges"] = {name: figures for name, (figures, _) in known_gauges.items()}
            found[group]["items"] += [number for _, number in known_gauges.values()]
        return {"sources": found}

    def _listing(self, bank: Bank, request: Json) -> Json:
        items = readable(bank, self.row.decision_time).filter(episode__position__lt=self.row.position)
        items = items.filter(type=request["type"]) if request["type"] else items
        items = items.filter(scope__sources__contains=[request["source"]]) if request["source"] else items
        newest = items.order_by("key", "-number").distinct("key").values("pk")
        return {
            "items": [
                _summary(item)
                for item in Item.objects.filter(pk__in=newest).defer("lesson")[: request["limit"]]
            ]
        }


def _summary(item: Item) -> Json:
    content = {key: value for key, value in item.content.items() if key not in _INNER}
    described = {
        name: getattr(item, name) for name in ("type", "scope", "basis", "confidence", "model_version")
    }
    return {"item": item.number, **described, "since": item.effective_at.isoformat(), **content}


def _similar_days(access: Access, scope: Json, stations: list[str], time: datetime) -> tuple[Any, list[int]]:
    """Generic retrieval: the days nearest in the year, with no decay, no validation and no regard to version."""
    days = standing(access.bank, access.at).filter(
        key=key_of(Item.Type.RELIABILITY, scope), lesson__isnull=False
    )

    def apart(day: tuple[int, str]) -> float:
        return abs(((time - datetime.fromisoformat(day[1])).days + 182.6) % 365.25 - 182.6)

    nearest = sorted(days.values_list("number", "content__verified")[:_EPISODES_SEARCHED], key=apart)
    numbers, tally = [number for number, _ in nearest[:_EPISODES_RETRIEVED]], Tally.empty()
    for stored in filter(None, days.filter(number__in=numbers).values_list("lesson", flat=True)):
        lesson = Lesson.from_json(stored, access.at, "")
        tally = tally.plus(lesson.stations, lesson.sums())
    return tally.at(stations), numbers if len(numbers) >= access.policy.days_before_use else []
