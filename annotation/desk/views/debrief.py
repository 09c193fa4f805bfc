"""Truth and scores, once a person's work on that weather is over."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from agentrun.runs.models import Result
from annotation.desk import assigning
from annotation.desk.models import Assignment
from annotation.desk.views.case import forecasters, own_assignment
from benchmark.evidence.services import may_see, record_sighting
from benchmark.evidence.store import get_blob
from benchmark.truth import open_truth
from wrb_web.accounts.access import SignedInRequest

OBSERVED, OWN = "Observed", "You"


@forecasters
def debrief(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    """A POST is the person's word that they give up whatever cases of this weather are left."""
    assignment, user = own_assignment(request, assignment_id), request.user
    cube, unfinished = assignment.case.cube, assigning.open_assignment(user)
    if not may_see(user, cube, None):
        raise PermissionDenied("This case is in the hidden test split, so its truth is not shown.")
    busy = unfinished and unfinished.case.cube.family == cube.family
    if (
        assignment.workload is None
        or busy
        or (assigning.cases_at_stake(user, cube) and request.method != "POST")
    ):
        return redirect("desk:after", assignment_id)
    record_sighting(user, cube, None)
    Assignment.objects.filter(user=user, case__cube__family=cube.family, episode__state="closed").update(
        debriefed=True
    )
    agents = list(assignment.case.agent_scores.order_by("agent"))
    tasks = [
        {
            "result": result,
            "agents": [score for score in agents if score.position == result.position],
            **_truth(assignment, result, request.GET.get("threshold")),
        }
        for result in assignment.episode.results.select_related("task").order_by("position")
    ]
    return render(request, "desk/debrief.html", {"assignment": assignment, "cube": cube, "tasks": tasks})


def _grids(assignment: Assignment, result: Result) -> dict[str, str]:
    """The blobs of the person's and the agents' grids, by name."""
    own = [(OWN, product["blob"]) for product in result.products.values()]
    theirs = (
        assignment.case.agent_scores.filter(position=result.position).exclude(forecast="").order_by("agent")
    )
    return dict([*own, *theirs.values_list("agent", "forecast")])


def _truth(assignment: Assignment, result: Result, threshold: str | None) -> dict[str, Any]:
    from annotation.desk.drafts import form_of
    from benchmark.tracks.registry import contracts
    from benchmark.tracks.short_term.distribution import Distribution
    from benchmark.tracks.short_term.observations import observed
    from benchmark.tracks.short_term.targets import Targets
    from benchmark.tracks.threats import ThreatProbabilities, ThreatQuestion

    task, contract = result.task.task, contracts()[result.contract]
    truth, blobs = (
        open_truth(assignment.case.cube, result.task.cube_version),
        [p["blob"] for p in result.products.values()],
    )
    if form_of(task) == "drawing":
        return _scene(assignment, result, threshold)
    if form_of(task) == "threats":
        question = task.asked(ThreatQuestion)
        given = (
            ThreatProbabilities.from_bytes(get_blob(blobs[0])).probabilities
            if blobs
            else [None] * len(question.threats)
        )
        outcomes = contract.happened(question, truth)  # type: ignore[attr-defined]
        return {
            "lines": [
                (t.describe(), p, "Happened" if o else "Did not happen")
                for t, p, o in zip(question.threats, given, outcomes, strict=True)
            ]
        }
    if form_of(task) == "distribution" and (targets := task.asked(Targets)).stations and blobs:
        mean, seen = Distribution.from_bytes(get_blob(blobs[0])).mean(), observed(targets, truth)
        cells = [
            (n, m, name, time)
            for n, time in enumerate(targets.times)
            for m, name in enumerate(targets.stations)
        ][:60]
        return {
            "lines": [
                (
                    f"{name}, {time:%Y-%m-%d %H:%M} UTC, mean in {targets.units}",
                    mean[n, m],
                    f"{seen[n, m]:.1f}".replace("nan", "–"),
                )
                for n, m, name, time in cells
            ]
        }
    return {}


def _scene(assignment: Assignment, result: Result, threshold: str | None) -> dict[str, Any]:
    from benchmark.displays.colours import EVENT, PROBABILITY
    from benchmark.displays.scene import Frame, Layer, build_scene
    from benchmark.displays.viewing import units_of
    from benchmark.tracks.nowcast.probabilities import GridQuestion

    question, names = (
        result.task.task.asked(GridQuestion),
        [OBSERVED, *_grids(assignment, result)],
    )
    thresholds = list(dict.fromkeys(f"{asked.threshold:g}" for asked in question.events))
    chosen = threshold if threshold in thresholds else thresholds[len(thresholds) // 2]
    units = units_of(question.units)
    layers = [
        Layer(
            name=name,
            scale=PROBABILITY if layer else EVENT,
            frames=[
                Frame(
                    url=reverse("desk:debrief-frame", args=[assignment.pk, result.position, layer, event]),
                    valid_time=question.origin + timedelta(minutes=asked.end_minutes),
                    note=asked.describe(units or question.units),
                )
                for event, asked in enumerate(question.events)
                if f"{asked.threshold:g}" == chosen
            ],
        )
        for layer, name in enumerate(names)
    ]
    panels = [[name] for name in names[: 4 if len(names) > 3 else 2]]
    scene = build_scene(
        question.grid, layers, panels=panels, start="first", simulated=assignment.case.cube.simulated
    )
    return {"scene": scene, "thresholds": thresholds, "chosen": chosen, "units": units}


@forecasters
def frame(
    request: SignedInRequest, assignment_id: UUID, position: int, layer: int, event: int
) -> HttpResponse:
    from benchmark.displays.colours import EVENT, PROBABILITY
    from benchmark.evidence.maps import frame_response
    from benchmark.tracks.nowcast.probabilities import GridQuestion, ProbabilityGrid
    from benchmark.tracks.registry import contracts

    assignment = own_assignment(request, assignment_id)
    result = assignment.episode.results.select_related("task").filter(position=min(position, 99)).first()
    if not assignment.debriefed or not result or event >= len(result.task.task.params.get("events", ())):
        raise Http404
    if layer > len(blobs := list(_grids(assignment, result).values())):
        raise Http404
    if layer:
        return frame_response(
            request, ProbabilityGrid.from_bytes(get_blob(blobs[layer - 1])).probability(event), PROBABILITY
        )
    question = result.task.task.asked(GridQuestion)
    one, contract = (
        question.model_copy(update={"events": question.events[event : event + 1]}),
        contracts()[result.contract],
    )
    outcome = next(contract.observed(one, open_truth(assignment.case.cube, result.task.cube_version)))  # type: ignore[attr-defined]
    return frame_response(request, outcome, EVENT)
