"""Draws a study's cases, and plays agents on them."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from django.db import transaction

from agentrun.runs.models import Run
from agentrun.runs.services import new_episode
from annotation.desk.excerpts import excerpt_of
from annotation.desk.models import LANGUAGES, AgentScore, Study, StudyCase
from benchmark.contracts.base import derive_seed
from benchmark.contracts.errors import Refusal
from benchmark.evidence.store import put_blob
from benchmark.tasks.building import group_tasks
from benchmark.tasks.models import StoredTask, TaskSet
from wrb_web.accounts.models import User
from wrb_web.jobs.services import enqueue

NOT_DRAWN = ("point-rain", "storm-tracks")
"""Their events are too fine to draw by hand."""
_HANDING_DOWN = ("warning-candidates", "hazard-outlook")
USUAL_AGENTS = ("fixed-sop", "all-sources")
USUAL_EVENTS = 3
"""About as many as a person can draw in a quarter of an hour."""


def _language(tasks: Sequence[StoredTask]) -> str:
    return next((task.task.params["language"] for task in tasks if task.track == "T4"), "")


def _chain(tasks: Sequence[StoredTask], draw: random.Random) -> list[StoredTask]:
    """One task a track. Of T1 and T2, one must make the claims that T3 and T4 need; the other is free."""
    by_track: dict[str, list[StoredTask]] = defaultdict(list)
    for task in tasks:
        by_track[task.track].append(task)
    source = next((task for task in tasks if task.contract in _HANDING_DOWN), None)
    chosen = {t: source if source and source.track == t else draw.choice(own) for t, own in by_track.items()}
    if "T3" in chosen and "T4" in chosen:  # A message can pass on only an action that this chain decides.
        deciders = (None, chosen["T3"].contract)
        fitting = [task for task in by_track["T4"] if task.task.params["audience"]["decided_by"] in deciders]
        chosen["T4"] = draw.choice(fitting or by_track["T4"])
    return list(chosen.values())


def draw_cases(
    task_set: TaskSet,
    mode: Any,
    size: int,
    seed: int,
    contracts: Sequence[str] = (),
    languages: Sequence[str] = tuple(LANGUAGES),
) -> list[tuple[str, list[StoredTask]]]:
    """Takes from each stratum in turn, at random, and never two cases of one snapshot.

    A stratum is a hazard with a contract, or with its fullest chain. None of that depends on the outcome.
    """
    draw, tasks = random.Random(seed), task_set.tasks.exclude(contract__in=NOT_DRAWN).defer("document")
    strata: dict[str, list[list[StoredTask]]] = defaultdict(list)
    wanted = list(tasks.filter(contract__in=contracts) if contracts else tasks)
    if set(languages) != set(LANGUAGES):
        wanted = [task for task in wanted if _language([task]) in ("", *languages)]
    groups = group_tasks(wanted, mode, task_set.protocol.rules.format)
    cases = [_chain(group, draw) for group in groups] if mode == "chain" else groups
    longest = {case[0].hazard: len(case) for case in sorted(cases, key=len)}
    for case in cases:
        if mode != "chain":
            strata[f"{case[0].hazard}: {case[0].contract}"].append(case)
        elif len(case) == longest[case[0].hazard] > 1:
            strata[f"{case[0].hazard}: {' '.join(task.track for task in case)}"].append(case)
    shuffled = [
        [(name, case) for case in draw.sample(cases, len(cases))]
        for name, cases in draw.sample(sorted(strata.items()), len(strata))
    ]
    chosen: dict[object, tuple[str, list[StoredTask]]] = {}
    for name, case in filter(None, chain.from_iterable(zip_longest(*shuffled))):
        if len(chosen) < size:
            chosen.setdefault((case[0].cube_id, case[0].decision_time), (name, case))
    return list(chosen.values())


@transaction.atomic
def create_study(
    admin: User,
    *,
    size: int,
    agents: Sequence[str] = USUAL_AGENTS,
    contracts: Sequence[str] = (),
    forecasters: Sequence[User] = (),
    languages: Sequence[str] = tuple(LANGUAGES),
    most_events: int = 0,
    **fields: Any,
) -> Study:
    """With `most_events`, people and agents alike get only that many of a gridded task's events."""
    study = Study.objects.create(**fields)
    if not (
        drawn := draw_cases(study.task_set, study.mode, size, derive_seed(study.name), contracts, languages)
    ):
        raise Refusal(
            f"{study.task_set} has no {'chain' if study.mode == 'chain' else 'task'} that a person can work"
        )
    study.forecasters.set(forecasters)
    StudyCase.objects.bulk_create(
        StudyCase(
            study=study,
            task_ids=[excerpt_of(task, most_events).pk if most_events else task.pk for task in tasks],
            language=_language(tasks),
            cube_id=tasks[0].cube_id,
            family_id=tasks[0].family_id,
            decision_time=tasks[0].decision_time,
            fault=fault,
            stratum=stratum,
        )
        for stratum, tasks in drawn
        for fault in dict.fromkeys(["", study.fault])
    )
    if not study.practice:
        enqueue(
            "desk.play_agents",
            owner=admin,
            title=f"Play agents on the cases of {study}",
            queue="bulk",
            study_id=study.pk,
            agents=list(agents),
        )
    return study


def run_for(case: StudyCase, **fields: Any) -> Run:
    """Not yet saved. People and agents get the same settings and seed, and so the same twin."""
    study = case.study
    return Run(
        budget=study.budget, mode=study.mode, fault=case.fault, planned=1, state=Run.State.RUNNING, **fields
    )


def play_agents(study: Study, agents: Sequence[str], progress: Callable[[int, int], None]) -> None:
    cases = list(study.cases.select_related("study"))
    for done, case in enumerate(cases):
        progress(done, len(cases))
        for agent in set(agents) - set(case.agent_scores.values_list("agent", flat=True)):
            AgentScore.objects.bulk_create(list(_scores(case, agent)), ignore_conflicts=True)


def _scores(case: StudyCase, agent: str) -> Iterator[AgentScore]:
    from agentrun.agents.registry import AgentOptions, find_agent
    from agentrun.episode.conduct import conduct
    from agentrun.runs.cases import stage
    from agentrun.runs.equipment import equip
    from benchmark.presentation.registry import presentation_of
    from benchmark.tracks.nowcast.drawing import to_steps
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid
    from benchmark.tracks.scoring import score_task

    row = new_episode(run_for(case, agent=agent), 0, tasks := case.stored_tasks())
    staged = stage(row, tasks)
    with equip(row, staged, spec := find_agent(agent)) as resources:
        played = conduct(staged.case, spec.make(AgentOptions(seed=row.seed, resources=resources)))
    for position, closure in enumerate(played.closures):
        submission, blob = closure.submission, ""
        grid = submission.products.get(getattr(submission.answer, "forecast", "")) if submission else None
        if submission and isinstance(grid, ProbabilityGrid):
            stepped = ProbabilityGrid.rounded(
                grid.question, to_steps(grid.probabilities(), staged.case.protocol.nowcast.contours)
            )
            submission, blob = (
                replace(submission, products={submission.answer.forecast: stepped}),
                put_blob(stepped.to_bytes()),
            )
        utility = score_task(closure.task, closure.outcome, submission, staged.setting).utility
        shown = presentation_of(closure.task)
        answer = shown.answer(submission) if submission else ["No answer"] * len(shown.rows())
        yield AgentScore(
            case=case, agent=agent, position=position, utility=utility, forecast=blob, answer=answer
        )
