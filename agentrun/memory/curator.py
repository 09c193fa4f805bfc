"""Follows a run in time order: notes what each closed episode awaits, and learns it when its truth has arrived."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from agentrun.episode.engine import Episode
from agentrun.ledger.chain import Ledger
from agentrun.ledger.events import MemoryEvent, ResultEvent
from agentrun.memory import experience, forecasts, gauges, policies, simulated_expert
from agentrun.memory.arrivals import first_reports, is_revised, score_known_at
from agentrun.memory.bank import Access, key_of
from agentrun.memory.models import Awaited, Bank, Item
from agentrun.runs.cases import Staged, stage
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.contracts.snapshot import Cube, Truth
from benchmark.evidence.models import EventCube
from benchmark.tracks.contract import Setting
from benchmark.tracks.nowcast.gauges import GaugeRain
from benchmark.tracks.scoring import score_task
from benchmark.truth import open_cube
from wrb_web.bulk import copy_rows


@transaction.atomic
def curate(run: Run, before: int | None = None) -> Bank:
    """Brings the bank up to the decision time of an episode's position; by default, as far as the run has come.

    Whoever runs it, and however often, the items are the same.
    """
    locked = Bank.objects.select_for_update().filter(run=run)
    if not (bank := locked.first()):
        Bank.objects.get_or_create(run=run, defaults={"policy": policies.starting_policy(run).model_dump()})
        bank = locked.get()
    bank.run, state = run, (bank.curated, bank.clock)
    cubes: dict[str, EventCube] = {}
    rows = run.episodes.filter(position__gte=bank.curated).select_related("cube").order_by("position")
    # Asked in the same statement: a row read while it was still being played has no ledger to learn from.
    rows = rows.annotate(scored=Exists(Result.objects.filter(episode=OuterRef("pk"))))
    for row in rows if before is None else rows.filter(position__lte=before):
        cubes[str(row.cube_id)] = row.cube
        _advance(bank, row.decision_time, cubes)
        if row.position == before or not row.scored:
            break
        _note(bank, row, list(row.results.defer("metrics").order_by("position")))
        bank.curated = row.position + 1
        if bank.curated == run.planned and not run.frontier:
            last = bank.awaited.order_by("due").values_list("due", flat=True).last()
            _advance(bank, (last or row.decision_time) + forecasts.PATIENCE, cubes)
    if state != (bank.curated, bank.clock):
        bank.save(update_fields=["curated", "version", "clock", "changes", "cubes"])
    return bank


def _advance(bank: Bank, to: datetime, cubes: dict[str, EventCube]) -> None:
    if bank.clock and to <= bank.clock:
        return
    earlier, bank.clock = bank.clock, to
    access, done = Access(bank, to), []
    due = list(bank.awaited.filter(due__lte=to).order_by("due", "pk"))
    access.load_keys(key for awaited in due for key in _keys(awaited.body))
    for awaited in due:
        if awaited.kind == "outcome":
            experience.learn_outcome(access, awaited)
        elif awaited.kind == "proposal":
            experience.weigh_proposal(access, awaited)
        elif awaited.kind == "gauges":
            gauges.verify(access, awaited, _cube_of(awaited, cubes))
        elif not forecasts.verify(access, awaited, _cube_of(awaited, cubes)):
            continue
        done.append(awaited.pk)
    access.flush()
    if done:
        Awaited.objects.filter(pk__in=done).delete()
    if bank.options.get("evolves") and earlier and bank.curated < bank.run.planned:
        policies.evolve_within_run(bank, earlier)
    if bank.options.get("simulated_expert") and bank.governed:
        simulated_expert.review(bank, access.written)


def _keys(body: dict[str, Any]) -> Iterator[str]:
    """Of the lineages that it will add to."""
    if "scope" in body:
        yield key_of(body["type"], body["scope"])
    yield from (key_of(Item.Type.RELIABILITY, forecast["scope"]) for forecast in body.get("forecasts", ()))


def _cube_of(awaited: Awaited, cubes: dict[str, EventCube]) -> Cube:
    if (name := awaited.body["cube"]) not in cubes:
        cubes[name] = EventCube.objects.get(pk=name)
    return open_cube(cubes[name], awaited.body["cube_version"])


def _score_again(results: list[Result], staged: Staged, ledger: Ledger, reported: Truth) -> None:
    """Against the first reports. The stored results stay as they are."""
    setting = Setting(staged.setting.snapshot, reported, staged.case.protocol)
    for result, closure in zip(results, Episode.replay(staged.case, ledger).closures, strict=True):
        score = score_task(closure.task, closure.outcome, closure.submission, setting)
        result.utility, result.floor, result.oracle = score.utility, score.floor, score.oracle


def _note(bank: Bank, row: StoredEpisode, results: list[Result]) -> None:
    stored, ledger, access = row.stored_tasks(), row.ledger(), Access(bank, row.decision_time)
    staged, awaited = stage(row, stored), list[Awaited]()
    version = row.truth_version or stored[0].cube_version
    reported = first_reports(open_cube(row.cube, version))
    known = [score_known_at(task, reported) for task in staged.case.tasks]
    if any(is_revised(task, staged.setting.truth) for task in staged.case.tasks):
        _score_again(results, staged, ledger, reported)
    bought = {source for entry in ledger.events(ResultEvent) for source in entry.get("bought", ())}
    for result, task, at in zip(results, staged.case.tasks, known, strict=True):
        of_stations = result.track == "T2" and result.contract.startswith("station-")
        if of_stations or result.contract == GaugeRain.name:
            bank.cubes = list(dict.fromkeys([*bank.cubes, str(row.cube_id)]))
            for day in (forecasts if of_stations else gauges).note(access, row, result, staged, bought):
                day.body |= {
                    "cube": str(row.cube_id),
                    "cube_version": version,
                }
                awaited.append(day)
        if at and result.outcome == "answered":
            awaited.append(experience.note_outcome(access, row, result, task.hazard, at))
    experience.learn_failures(access, row, ledger)
    for entry in ledger.events(MemoryEvent):
        awaited.append(
            experience.note_proposal(access, row, entry, results[entry["task"]], known[entry["task"]])
        )
    access.flush()
    if awaited:
        copy_rows(Awaited, awaited)
