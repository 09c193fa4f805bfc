"""Follows a run in time order: notes what each closed episode awaits, and learns it when its truth has arrived."""

from datetime import datetime

from django.db import transaction

from agentrun.memory import experience, forecasts, policies, simulated_expert
from agentrun.memory.arrivals import score_known_at
from agentrun.memory.bank import Access
from agentrun.memory.models import Awaited, Bank
from agentrun.runs.cases import stage
from agentrun.runs.models import Result, Run, StoredEpisode
from benchmark.truth import open_cube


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
    rows = run.episodes.filter(position__gte=bank.curated).select_related("cube").order_by("position")
    for row in rows if before is None else rows.filter(position__lte=before):
        _advance(bank, row.decision_time)
        if row.position == before or not (results := list(row.results.defer("metrics").order_by("position"))):
            break
        _note(bank, row, results)
        bank.curated = row.position + 1
        if bank.curated == run.planned and not run.details.get("frontier"):
            last = bank.awaited.order_by("due").values_list("due", flat=True).last()
            _advance(bank, (last or row.decision_time) + forecasts.PATIENCE)
    if state != (bank.curated, bank.clock):
        bank.save(update_fields=["curated", "version", "clock", "changes"])
    return bank


def _advance(bank: Bank, to: datetime) -> None:
    if bank.clock and to <= bank.clock:
        return
    earlier, bank.clock = bank.clock, to
    access, done = Access(bank, to), []
    for awaited in bank.awaited.filter(due__lte=to).select_related("episode__cube").order_by("due", "pk"):
        if awaited.kind == "outcome":
            experience.learn_outcome(access, awaited)
        elif awaited.kind == "proposal":
            experience.weigh_proposal(access, awaited)
        elif not forecasts.verify(
            access, awaited, open_cube(awaited.episode.cube, awaited.body["cube_version"])
        ):
            continue
        done.append(awaited.pk)
    access.flush()
    if done:
        Awaited.objects.filter(pk__in=done).delete()
    if bank.options.get("evolves") and earlier and bank.curated < bank.run.planned:
        policies.evolve_within_run(bank, earlier)
    if bank.options.get("simulated_expert") and bank.governed:
        simulated_expert.review(bank, access.written)


def _note(bank: Bank, row: StoredEpisode, results: list[Result]) -> None:
    stored, ledger, access = row.stored_tasks(), row.ledger(), Access(bank, row.decision_time)
    staged, awaited = stage(row, stored), list[Awaited]()
    known = [score_known_at(task, staged.setting.truth) for task in staged.case.tasks]
    bought = {source for entry in ledger.of_type("result") for source in entry.body.get("bought", ())}
    for result, task, at in zip(results, staged.case.tasks, known, strict=True):
        if result.track == "T2" and result.contract.startswith("station-"):
            for day in forecasts.note(access, row, result, staged, bought):
                day.body["cube_version"] = row.truth_version or stored[0].cube_version
                awaited.append(day)
        if at and result.outcome == "answered":
            awaited.append(experience.note_outcome(access, row, result, task.hazard, at))
    experience.learn_failures(access, row, ledger)
    for entry in ledger.of_type("memory"):
        awaited.append(
            experience.note_proposal(access, row, entry.body, results[entry["task"]], known[entry["task"]])
        )
    access.flush()
    Awaited.objects.bulk_create(awaited)
