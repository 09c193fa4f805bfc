"""Truth and scores, once a person's work on that weather is over."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotation.desk import assigning
from annotation.desk.models import Assignment
from annotation.desk.views.case import forecasters, own_assignment
from benchmark.evidence.services import may_see, record_sighting
from benchmark.evidence.store import get_blob
from wrb_web.accounts.access import SignedInRequest

if TYPE_CHECKING:
    from agentrun.runs.live import Live
    from benchmark.presentation.base import Presentation
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

OBSERVED, OWN = "Observed", "You"


def _played(assignment: Assignment) -> "Live":
    """The closed episode with its answers. A practice case has no stored results to take them from."""
    from annotation.desk.working import desk_of

    with desk_of(assignment.pk) as desk:
        return desk.live


def _presentation(live: "Live", position: int) -> "Presentation":
    from agentrun.viewer.reviews import claims_at
    from benchmark.presentation.registry import presentation_of

    return presentation_of(live.episode.closures[position].task, claims_at(live.episode.ledger, position))


def has_debrief(assignment: Assignment) -> bool:
    """Where only a record's later part is a hidden test, a case that is settled before it has one."""
    cube, until = assignment.case.cube, None
    if cube.restricted_from:
        live = _played(assignment)
        ends = (_presentation(live, n).ends_at() for n in range(len(live.episode.closures)))
        until = max([assignment.case.decision_time, *ends])
    return may_see(assignment.user, cube, until)


@forecasters
def debrief(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    """A POST is the person's word that they give up whatever cases of this weather are left."""
    assignment, user = own_assignment(request, assignment_id), request.user
    cube, unfinished = assignment.case.cube, assigning.open_assignment(user)
    if unfinished and unfinished.case.cube.family == cube.family:
        messages.info(
            request, "You have a case of the same weather open. Its debrief waits until you finish."
        )
        return redirect("desk:home")
    if (
        not has_debrief(assignment)
        or (assignment.workload is None and not assignment.case.study.practice)
        or (assigning.cases_at_stake(user, cube) and request.method != "POST")
    ):
        return redirect("desk:after", assignment_id)
    record_sighting(user, cube, None)
    Assignment.objects.filter(user=user, case__cube__family=cube.family, episode__state="closed").update(
        debriefed=True
    )
    live = _played(assignment)
    tasks = [
        _task(assignment, live, n, request.GET.get("event", "")) for n in range(len(live.episode.closures))
    ]
    return render(request, "desk/debrief.html", {"assignment": assignment, "cube": cube, "tasks": tasks})


def _task(assignment: Assignment, live: "Live", position: int, event: str) -> dict[str, Any]:
    from agentrun.viewer.reviews import Attempt, Rival, review_of
    from benchmark.tracks.scoring import score_task

    closure, setting = live.episode.closures[position], live.staged.setting
    presentation = _presentation(live, position)
    score = score_task(closure.task, closure.outcome, closure.submission, setting)
    attempt = Attempt(OWN, closure.outcome, closure.reason, closure.submission, score)
    agents = assignment.case.agent_scores.filter(position=position).order_by("agent")
    rivals = [Rival(one.agent, one.utility, one.answer) for one in agents]
    shown: dict[str, Any] = {
        "review": review_of(presentation, attempt, setting, live.episode.ledger, position, rivals)
    }
    if presentation.form == "drawing":
        return shown | _scene(assignment, live, position, event)
    if presentation.places():
        shown["outcome_url"] = reverse("desk:outcome", args=[assignment.pk, position])
    return shown


def _grids(assignment: Assignment, live: "Live", position: int) -> dict[str, "ProbabilityGrid"]:
    """The person's and the agents' grids, by name."""
    from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

    own = live.episode.closures[position].submission
    theirs = assignment.case.agent_scores.filter(position=position).exclude(forecast="").order_by("agent")
    return {
        **({OWN: own.product(own.answer.forecast, ProbabilityGrid)} if own else {}),
        **{one.agent: ProbabilityGrid.from_bytes(get_blob(one.forecast)) for one in theirs},
    }


def _scene(assignment: Assignment, live: "Live", position: int, event: str) -> dict[str, Any]:
    """One event, as observed and as each participant gave it. It opens on the first that the person drew."""
    from benchmark.displays.colours import EVENT, PROBABILITY
    from benchmark.displays.scene import Frame, Layer, build_scene
    from benchmark.tracks.nowcast.probabilities import GridQuestion

    question, grids = (
        live.episode.closures[position].task.asked(GridQuestion),
        _grids(assignment, live, position),
    )
    drawn = int(grids[OWN].steps.any(axis=(1, 2)).argmax()) if OWN in grids else 0
    chosen = int(event) if event in map(str, range(len(question.events))) else drawn
    valid_time = question.origin + timedelta(minutes=question.events[chosen].end_minutes)
    layers = [
        Layer(
            name=name,
            scale=PROBABILITY if layer else EVENT,
            frames=[
                Frame(
                    url=reverse("desk:debrief-frame", args=[assignment.pk, position, layer, chosen]),
                    valid_time=valid_time,
                )
            ],
        )
        for layer, name in enumerate([OBSERVED, *grids])
    ]
    names = sorted((layer.name for layer in layers), key=lambda name: name != OWN)
    panels = [[name] for name in names[: 4 if len(names) > 3 else 2]]
    scene = build_scene(question.grid, layers, panels=panels, simulated=assignment.case.cube.simulated)
    return {"scene": scene, "events": _presentation(live, position).rows(), "chosen": chosen}


def _debriefed(request: SignedInRequest, assignment_id: UUID, position: int) -> tuple[Assignment, "Live"]:
    assignment = own_assignment(request, assignment_id)
    if not assignment.debriefed or position >= len(assignment.episode.task_ids):
        raise Http404
    return assignment, _played(assignment)


@forecasters
def outcome(request: SignedInRequest, assignment_id: UUID, position: int) -> HttpResponse:
    from agentrun.viewer.reviews import outcome_response

    assignment, live = _debriefed(request, assignment_id, position)
    return outcome_response(
        request,
        (assignment.episode_id, position),
        _presentation(live, position),
        live.staged.setting,
        simulated=assignment.case.cube.simulated,
    )


@forecasters
def frame(
    request: SignedInRequest, assignment_id: UUID, position: int, layer: int, event: int
) -> HttpResponse:
    from benchmark.displays.colours import EVENT, PROBABILITY
    from benchmark.evidence.maps import frame_response
    from benchmark.tracks.nowcast.probabilities import GridQuestion
    from benchmark.tracks.registry import contracts

    assignment, live = _debriefed(request, assignment_id, position)
    task = live.episode.closures[position].task
    if event >= len(task.params.get("events", ())):
        raise Http404
    if layer:
        if layer > len(grids := list(_grids(assignment, live, position).values())):
            raise Http404
        return frame_response(request, grids[layer - 1].probability(event), PROBABILITY)
    question = task.asked(GridQuestion)
    one = question.model_copy(update={"events": question.events[event : event + 1]})
    contract: Any = contracts()[task.contract]
    return frame_response(request, next(contract.observed(one, live.staged.setting.truth)), EVENT)
