"""Versions of rubrics, and campaigns with their stratified samples."""

import random
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from django.db import transaction
from django.db.models import F

from agentrun.runs.models import Result, Run, StoredEpisode
from annotation.gold.models import Campaign, Item, RubricVersion, Seat
from annotation.gold.rubric import Rubric
from annotation.gold.shipped import RUBRICS
from benchmark.contracts.errors import Refusal
from benchmark.contracts.task import Task
from benchmark.labels.models import Label, Tier

STRATA = {"hazard": "task__hazard", "contract": "contract", "track": "track", "split": "task__split"}
_TRACKS = {"message": "T4", "decision": "T3"}


def store_rubric(rubric: Rubric) -> RubricVersion:
    """As the next version of its name, unless it is the newest already."""
    document, newest = rubric.model_dump(mode="json"), RubricVersion.objects.filter(name=rubric.name).first()
    if newest and newest.document == document:
        return newest
    number = newest.version + 1 if newest else 1
    return RubricVersion.objects.get_or_create(name=rubric.name, version=number, document=document)[0]


def newest_rubrics() -> dict[str, RubricVersion]:
    stored = {version.name: version for version in RubricVersion.objects.order_by("version")}
    return {rubric.name: stored.get(rubric.name) or store_rubric(rubric) for rubric in RUBRICS} | stored


def names_of(runs: Sequence[Run]) -> list[str]:
    """Every built-in agent's name is among them, so that a gap in a text does not point to one."""
    from agentrun.agents.registry import agent_names

    names = set(agent_names())
    for run in runs:
        names |= {run.agent, run.model, run.model.rpartition("/")[2], str(run.pk)}
        if run.kind != Run.Kind.BUILT_IN:
            names |= {run.owner.username, run.owner.name, run.owner.email, run.owner.institution}
    return sorted(filter(None, names))


def _of_results(
    rubric: Rubric, runs: Sequence[Run], strata: Sequence[str], draw: random.Random
) -> Iterator[Item]:
    results = Result.objects.filter(run__in=runs).order_by("episode__decision_time", "id")
    if rubric.unit == "twin":
        results = results.filter(episode__manifest__applied=True, position=0)
    else:
        results = results.filter(outcome="answered")
    if rubric.unit in _TRACKS:
        results = results.filter(track=_TRACKS[rubric.unit])
    columns = ("id", "run_id", "episode_id", "task_id", "family_id", "position", *STRATA.values())
    rows: list[Any] = list(results.values(*columns, at=F("episode__decision_time")))
    draw.shuffle(rows)
    if rubric.hides_outcome:  # A later snapshot of the same weather would show how an earlier case ended.
        times = {row["family_id"]: row["at"] for row in rows}
        rows = [row for row in rows if row["at"] == times[row["family_id"]]]
    unpaired: dict[uuid.UUID, dict[str, Any]] = {}
    for row in rows:
        item = Item(
            subject_kind="result", subject_id=row["id"], result_id=row["id"], episode_id=row["episode_id"]
        )
        item.stratum = ", ".join(row[STRATA[name]] for name in strata)
        if rubric.paired:
            if (rival := unpaired.setdefault(row["task_id"], row))["run_id"] == row["run_id"]:
                continue
            del unpaired[row["task_id"]]
            item.subject_kind, item.other_id = "pair", rival["id"]
            item.subject_id = uuid.uuid5(row["id"], str(rival["id"]))
        elif rubric.unit == "twin":
            item.subject_kind, item.subject_id = "twin", row["episode_id"]
        yield item


def _is_threat(claim: dict[str, Any]) -> bool:
    """An action or a piece of arithmetic has no risk level."""
    return claim.get("probability") is not None and bool(claim.get("place")) and not claim.get("action")


def _one_claim(item: Item, rubric: Rubric, draw: random.Random) -> bool:
    """Narrows the item to one of the claims that its task wrote, if it wrote any."""
    from agentrun.ledger.graph import claim_graph

    assert item.result
    nodes = claim_graph(StoredEpisode.objects.get(pk=item.result.episode_id).ledger()).nodes.values()
    written = [n for n in nodes if n.type == "claim" and not n.handed and n.task == item.result.position]
    own = [n.id for n in written if not rubric.asks_risk_level or _is_threat(n.details)]
    if own:
        item.subject_kind, item.node = "claim", draw.choice(own)
        item.subject_id = uuid.uuid5(item.result.episode_id, item.node)
    return bool(own)


def _note_languages(items: Sequence[Item]) -> None:
    messages = Result.objects.filter(pk__in=[item.result_id for item in items], track=_TRACKS["message"])
    tasks = messages.values_list("id", "task__document").iterator()
    languages = {result: Task.model_validate_json(task).params["language"] for result, task in tasks}
    for item in items:
        item.language = languages.get(item.result_id, "") if item.result_id else ""


def _of_labels(draw: random.Random) -> list[Item]:
    labels = list(Label.objects.filter(tier__in=[Tier.DOCUMENTARY, Tier.MODEL]).order_by("id"))
    draw.shuffle(labels)
    results = Result.objects.filter(pk__in=[label.subject_id for label in labels])
    episodes = dict(results.values_list("id", "episode_id"))
    return [
        Item(
            subject_kind=label.subject_kind,
            subject_id=label.subject_id,
            result_id=label.subject_id if label.subject_id in episodes else None,
            episode_id=episodes.get(label.subject_id),
            node=str(label.pk),
            stratum=f"tier {label.tier}, {label.name}",
            raters=1,
        )
        for label in labels
    ]


@transaction.atomic
def create_campaign(
    name: str,
    version: RubricVersion,
    runs: Sequence[Run],
    *,
    size: int,
    strata: Sequence[str] = ("hazard", "contract"),
    overlap_percent: int = 10,
    overlap_raters: int = 4,
    specialities: Sequence[str] = (),
    simulated: bool = False,
    seed: int = 0,
) -> Campaign:
    """Takes items from each stratum in turn, at random within it, until there are `size`."""
    if Campaign.objects.filter(name=name).exists():
        raise Refusal(f"There is already a campaign called {name}.")
    rubric, draw, blind = version.rubric, random.Random(seed), version.rubric.unit != "label"
    groups = defaultdict(list)
    for item in _of_results(rubric, runs, strata, draw) if blind else _of_labels(draw):
        groups[item.stratum].append(item)
    in_turn = filter(None, chain.from_iterable(zip_longest(*groups.values())))
    by_claim = rubric.unit == "claim" and not rubric.paired
    if not (
        items := list(
            islice((item for item in in_turn if not by_claim or _one_claim(item, rubric, draw)), size)
        )
    ):
        where = "The chosen runs hold" if blind else "Tiers B and C hold"
        raise Refusal(f"{where} no {rubric.unit}{' that two of them answered' * rubric.paired} to judge.")
    campaign = Campaign.objects.create(
        name=name,
        rubric_version=version,
        blind=blind,
        specialities=list(specialities),
        simulated=simulated,
        names=names_of(runs),
        sampling={"seed": seed, "strata": {stratum: len(group) for stratum, group in groups.items()}},
    )
    for item in draw.sample(items, round(len(items) * overlap_percent / 100) * blind):
        item.raters = overlap_raters
    _note_languages(items)
    add_items(campaign, items)
    return campaign


def add_items(campaign: Campaign, items: Sequence[Item]) -> None:
    for item in items:
        item.campaign = campaign
    Item.objects.bulk_create(items, 2000)
    seats = (Seat(campaign=campaign, item=item, number=n) for item in items for n in (1, 2)[: item.raters])
    Seat.objects.bulk_create(seats, 2000)
