"""Experts' gold beside automatic scores, and what a minute of their time buys."""

import random
from collections.abc import Iterator
from statistics import fmean

import numpy as np
import pandas as pd
from django.db.models import F, Sum

from agentrun.episode.simulated_expert import ACCURACY, MINUTES
from agentrun.memory.models import Intervention
from agentrun.runs.analysis import resample_runs
from agentrun.runs.items import items_with
from agentrun.runs.models import Result, Run
from annotation.gold.judges import Panel
from annotation.gold.models import Seat
from benchmark.contracts.base import derive_seed
from benchmark.evidence.models import EventCube
from benchmark.evidence.partner_access import (
    is_partner_data,
    without_partner_data,
)
from benchmark.ranking.frames import calibration_gains
from benchmark.ranking.item import ScoredItem
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import Study
from wrb_web.experiments.findings import Block, Minute, NotRun, Place
from wrb_web.experiments.materials import data_of
from wrb_web.leaderboard.items import cube_facts

REJECTED = 0.25
"""Of the scale: 2 of 5 or less."""
_SCALE_STEP = 0.25
_SAME_RUN = ("agent", "task_set", "budget", "mode", "fault", "severity", "model", "seed", "repeats")


def _belongs(cube: EventCube, study: Study) -> bool:
    return data_of(cube, cube_facts(cube)) == study.data and (
        study.plan.size.split == "test" or not cube.restricted
    )


def rated(study: Study, rubric: str) -> pd.DataFrame:
    """The results with gold, of any built-in agent on this split and kind of data. `gold` goes from 0 to 1."""
    panel, split = Panel(rubric, study.protocol.service), study.plan.size.split
    results = Result.objects.filter(pk__in=list(panel.gold), task__split=split, run__kind=Run.Kind.BUILT_IN)
    cubes = without_partner_data(EventCube.objects.filter(episodes__results__in=results)).distinct()
    alike = [cube for cube in cubes if _belongs(cube, study)]
    seats = Seat.objects.filter(
        item__result__in=results, campaign__rubric_version__name=rubric, campaign__simulated=False
    )
    seconds = dict(seats.order_by().values_list("item__result").annotate(Sum("seconds")))
    runs = list(Run.objects.filter(pk__in=results.values("run")).prefetch_related("task_set"))
    read = items_with(runs, ["id"], brief=True, pk__in=results.filter(episode__cube__in=alike))
    found = pd.DataFrame([(*item, more["id"]) for item, more in read], columns=[*ScoredItem._fields, "id"])
    judged = [[ratings[pk].value for ratings in panel.judges.values() if pk in ratings] for pk in found["id"]]
    return found.assign(
        system="all",
        repeat=0,
        gold=[panel.gold[pk].value for pk in found["id"]],
        judge=[fmean(ratings) if ratings else np.nan for ratings in judged],
        minutes=[seconds.get(pk, 0) / 60 for pk in found["id"]],
    )


def review_gains(answers: pd.DataFrame, rejected: pd.Series) -> pd.Series:
    """A rejected answer is withheld, and earns the floor."""
    return -m.scaled_gain(answers).fillna(0) * rejected


def _minute(place: Place, rows: pd.DataFrame, gains: pd.Series, method: str, *, simulated: bool) -> Minute:
    unit = "tasks' worth of score" + (" error removed" if place == "rubric calibration" else "")
    value = (
        m.ratio("", "gain", "minutes")
        .draw(rows.assign(system="all", gain=gains))["all"]
        .estimate(signed=True)
    )
    return Minute(
        place=place,
        simulated_expert=simulated,
        minutes=float(rows["minutes"].sum()),
        value=value,
        unit=unit,
        method=method,
        # Only a calibration can leave every gain undefined.
        missing="messages in a second event family, to fit the line on" if gains.isna().all() else "",
    )


def _luck(rows: pd.DataFrame, seed: int) -> pd.Series:
    """A number from 0 to 1 for each row, which is the same on every installation."""
    keys = rows[["condition", "system", "family", "decision_time", "contract", "hazard", "repeat"]].to_numpy()
    return pd.Series([random.Random(derive_seed(seed, *key)).random() for key in keys], rows.index)


def claim_review(study: Study, chains: pd.DataFrame) -> Iterator[Block]:
    method = "A rejected answer is withheld, and earns the floor."
    answers = chains[chains["track"].isin(["T1", "T2"]) & (chains["outcome"] == "answered")]
    if len(answers):
        rejected = answers["tainted"] == (_luck(answers, study.plan.seed) < ACCURACY)
        rule = (
            f" It reviews every forecast for {MINUTES:g} minutes, "
            f"and tells rightly in {ACCURACY:.0%} whether it rests on a faulty source."
        )
        yield _minute(
            "claim review",
            answers.assign(minutes=MINUTES),
            review_gains(answers, rejected),
            method + rule,
            simulated=True,
        )
    gold = rated(study, "evidence_sufficiency").query("minutes > 0")
    if len(gold):
        gains = review_gains(gold, gold["gold"] <= REJECTED)
        yield _minute(
            "claim review",
            gold,
            gains,
            f"{method} Gold of 2 or less for evidence sufficiency rejects.",
            simulated=False,
        )
    else:
        yield NotRun(what="Claim review by experts", missing="timed expert gold for evidence sufficiency")


def rubric_calibration(study: Study, chains: pd.DataFrame) -> Iterator[Block]:
    method = "The automatic rating of each rated message is corrected by a line fitted to the other families."
    messages = chains[(chains["track"] == "T4") & (chains["outcome"] == "answered")]
    if len(messages):
        luck, slips = _luck(messages, study.plan.seed), (1 - ACCURACY) / 2
        fair = (
            messages["utility"] * np.where(messages["tainted"], 0.5, 1) / _SCALE_STEP
        ).round() * _SCALE_STEP
        ratings = (fair + _SCALE_STEP * ((luck < slips).astype(int) - (luck > 1 - slips))).clip(0, 1)
        rule = (
            " It gives the checks' mark, halved if a faulty source lies under it, "
            f"and is a point off in {2 * slips:.0%}."
        )
        gains = calibration_gains(messages["utility"], ratings, messages["family"])
        yield _minute(
            "rubric calibration", messages.assign(minutes=MINUTES), gains, method + rule, simulated=True
        )
    gold = rated(study, "communication_rigour").query("minutes > 0")
    if gold["family"].nunique() > 1:
        gains = calibration_gains(gold["judge"].fillna(gold["utility"]), gold["gold"], gold["family"])
        yield _minute(
            "rubric calibration",
            gold,
            gains,
            f"{method} It is the judges', or else the checks'.",
            simulated=False,
        )
    else:
        yield NotRun(
            what="Rubric calibration by experts",
            missing="timed expert gold for communication rigour, in two families",
        )


def governed_by_people(study: Study) -> Iterator[Block]:
    """The newest run that people governed while it played, against the same run under Autonomous."""
    # Whoever may read the report may read these runs too.
    finished = Run.objects.filter(
        state=Run.State.FINISHED, kind=Run.Kind.BUILT_IN, task_set__hidden=study.plan.size.split == "test"
    )
    in_time = Intervention.objects.filter(expert__isnull=False, made_at__lt=F("bank__run__finished_at"))
    for run in finished.filter(pk__in=in_time.values("bank")):
        twin = finished.filter(
            memory="autonomous", **{name: getattr(run, name) for name in _SAME_RUN}
        ).first()
        cubes = EventCube.objects.filter(episodes__run=run).distinct()
        if not twin or not all(_belongs(cube, study) and not is_partner_data(cube) for cube in cubes):
            continue
        actions = list(in_time.filter(bank_id=run.pk))
        minutes, tasks = sum(one.minutes for one in actions), run.results.filter(track="T2").count()
        if not (minutes and tasks):
            continue
        governed, autonomous = resample_runs([run, twin], track="T2").net_utilities["T2"]
        yield Minute(
            place="memory governance",
            simulated_expert=False,
            minutes=minutes,
            value=m.Draws(
                (governed.values - autonomous.values) * tasks / minutes, governed.families
            ).estimate(signed=True),
            unit="tasks' worth of net utility",
            method=f"Run {str(run.pk)[:8]} ({run}) against its Autonomous twin {str(twin.pk)[:8]}, on T2. "
            "Neither is one of this experiment's runs.",
        )
        return
    yield NotRun(
        what="Human-Governed with real experts",
        missing="a finished T2 run that experts governed before its end, and the same run under Autonomous",
    )
