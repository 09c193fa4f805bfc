"""An open case: its page, and the requests that the page makes."""

import json
from typing import TYPE_CHECKING
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentrun.episode.interface import Json, ToolError
from annotation.desk.models import Assignment
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from wrb_web.accounts.access import Role, SignedInRequest, roles_required

if TYPE_CHECKING:
    from annotation.desk.working import Desk
    from benchmark.displays.viewing import Viewing

forecasters = roles_required(Role.FORECASTER)
_viewings: "Memo[Viewing]" = Memo(64)
_ACTIONS = ("call", "draft", "measure", "verify", "seal")


def own_assignment(request: SignedInRequest, assignment_id: UUID) -> Assignment:
    return get_object_or_404(
        Assignment.objects.select_related("episode", "case__study", "case__cube"),
        pk=assignment_id,
        user=request.user,
    )


@forecasters
def case_page(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    from agentrun.episode.toolbox import all_tools
    from annotation.desk.working import desk_of

    with desk_of(own_assignment(request, assignment_id).pk) as desk:
        if desk.episode.closed:
            return redirect("desk:after", assignment_id)
        price = desk.episode.work.account.tool_price
        tools = [
            {**t.describe(), "price": price(t.name).cost * (t.billing in ("once", "each"))}
            for t in all_tools(desk.episode.case.protocol.format).values()
            if t.billing != "closing"
        ]
    case = desk.assignment.case
    context = {
        "assignment_id": assignment_id,
        "tools": tools,
        "simulated": case.cube.simulated,
        "practice": case.study.practice,
        "hide_dates": case.study.hide_dates,
    }
    return render(request, "desk/case.html", context)


@forecasters
def state(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    from annotation.desk.state import state_of
    from annotation.desk.working import desk_of

    with desk_of(own_assignment(request, assignment_id).pk) as desk:
        return JsonResponse(state_of(desk, request.GET.dict()))


def _body(request: SignedInRequest) -> Json:
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        body = None
    if (
        not isinstance(body, dict)
        or body.get("action") not in _ACTIONS
        or b"\\u0000" in request.body
        or not str(body.get("key", "")).isalnum()
    ):
        raise Refusal(f"send a JSON object with a key and an action, one of {', '.join(_ACTIONS)}")
    return body


@forecasters
@require_POST
def act(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    """A request that is sent again after a dropped connection has the same key, and is carried out once."""
    from annotation.desk.working import desk_of

    body = _body(request)
    with desk_of(own_assignment(request, assignment_id).pk) as desk:
        assignment, key = desk.assignment, str(body["key"])[:64]
        if assignment.last_key != key:
            if desk.episode.closed:
                return JsonResponse({"closed": True})
            # A tab that is behind must not overwrite a newer draft, or answer the next task.
            if body.get("revision") != assignment.revision:
                return JsonResponse({"stale": True}, status=409)
            reply = desk.calendar.outward(_carry_out(desk, desk.calendar.inward(body)))
            assignment.last_key, assignment.last_reply = (
                key,
                {**reply, "revision": assignment.revision, "closed": desk.episode.closed},
            )
        return JsonResponse(assignment.last_reply)


def _carry_out(desk: "Desk", body: Json) -> Json:
    from annotation.desk.measuring import measure
    from annotation.desk.state import shown

    clock = desk.presentation().clock
    try:
        if body["action"] == "draft":
            return {"problem": desk.save_draft(body.get("draft", {}), str(body.get("stamp", ""))[:64])}
        if body["action"] == "measure":
            return {"result": measure(desk.episode, body.get("fields"))}
        if body["action"] == "call":
            if not isinstance(arguments := body.get("arguments", {}), dict):
                raise ToolError("arguments must be a JSON object")
            return {"result": shown(desk.call(str(body.get("tool")), arguments), desk.viewing())}
        if body["action"] == "seal":
            return {"result": desk.seal()}
        verdict = desk.verify()
        findings = [{**found, "message": clock.plain(found["message"])} for found in verdict["findings"]]
        return {"result": {**verdict, "findings": findings}}
    except ToolError as error:
        return {"error": clock.plain(str(error))}


def _viewing(request: SignedInRequest, assignment_id: UUID) -> "Viewing":
    """Kept by the ledger's head, so that frames are served side by side without locking the case."""
    from annotation.desk.working import desk_of

    mine = Assignment.objects.filter(pk=assignment_id, user=request.user, episode__state="open")
    if not (head := mine.values_list("episode__head", flat=True).first()):
        raise Http404

    def build() -> "Viewing":
        with desk_of(assignment_id) as desk:
            return desk.viewing()

    return _viewings.get((assignment_id, head), build)


@forecasters
def layer(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    from benchmark.evidence.browsing import layer_response

    return layer_response(request, _viewing(request, assignment_id))


@forecasters
def tab(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    from benchmark.evidence.browsing import tab_response

    return tab_response(request, _viewing(request, assignment_id))


@forecasters
def preview(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    """The saved drawing as the grid that would be scored. The page puts the revision in the URL."""
    from annotation.desk import drafts, mending
    from annotation.desk.working import desk_of
    from benchmark.displays.colours import PROBABILITY
    from benchmark.evidence.maps import frame_response

    with desk_of(own_assignment(request, assignment_id).pk) as desk:
        is_drawing = not desk.episode.closed and drafts.form_of(desk.episode.work.task) == "drawing"
        grid = (
            drafts.drawn_grid(desk.episode, mending.mended(desk.episode, desk.draft)[0])
            if is_drawing
            else None
        )
    event = request.GET.get("event", "0")
    if grid is None or event not in map(str, range(len(grid.steps))):
        raise Http404
    return frame_response(request, grid.probability(int(event)), PROBABILITY)
