"""The suites with their reference results, and the button that gets one."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from benchmark.contracts.errors import Refusal
from benchmark.contracts.task import TRACK_TITLES
from benchmark.suites.cache import RECIPES, is_built, is_simulated
from benchmark.suites.conus.slots import MOST_EVENTS
from benchmark.suites.reference import INFORMED, shipped_table
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job, enqueue

_KIND = "runs.load_suite"


def _last_job(name: str) -> Job | None:
    return Job.objects.filter(kind=_KIND, arguments__name=name).order_by("created_at").last()


@roles_required(Role.RESEARCHER)
def suite_list(request: SignedInRequest) -> HttpResponse:
    suites = [
        {
            "recipe": recipe,
            "simulated": is_simulated(name),
            "playable": recipe.on_demand or is_built(name),
            "job": (job := _last_job(name) if request.user.is_admin else None),
            "running": job and not job.finished,
            "table": (table := shipped_table(name)) and table.splits["dev"],
        }
        for name, recipe in RECIPES.items()
    ]
    return render(
        request, "viewer/suites.html", {"suites": suites, "tracks": TRACK_TITLES, "informed": INFORMED}
    )


@roles_required(Role.ADMIN)
@require_POST
def load_suite(request: SignedInRequest, name: str) -> HttpResponse:
    if name not in RECIPES:
        raise Http404
    asked = request.POST.get("events", "")
    if RECIPES[name].has_events and not (asked.isdecimal() and 1 <= int(asked) <= MOST_EVENTS):
        raise Refusal(f"give a number of events from 1 to {MOST_EVENTS:,}")
    events = int(asked) if RECIPES[name].has_events else 0
    if not (job := _last_job(name)) or job.finished:
        enqueue(
            _KIND, owner=request.user, title=f"Get the suite {name}", queue="bulk", name=name, events=events
        )
    return redirect("viewer:suites")
