"""A team's systems and submissions."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from benchmark.contracts.errors import Refusal
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.leaderboard import submissions
from wrb_web.leaderboard.forms import SystemForm
from wrb_web.leaderboard.models import Feed, Submission, System

researchers = roles_required(Role.RESEARCHER)


@researchers
def system_list(request: SignedInRequest) -> HttpResponse:
    form = SystemForm(request.POST or None, instance=System(owner=request.user))
    if form.is_valid():
        form.save()
        return redirect("leaderboard:systems")
    own = Submission.objects.filter(system__owner=request.user).select_related(
        "system", "offering__task_set", "season__feed", "run"
    )
    context = {
        "form": form,
        "systems": System.objects.filter(owner=request.user),
        "offerings": list(submissions.open_offerings(request.user)),
        "feeds": list(Feed.objects.filter(active=True)),
        "left": submissions.submissions_left(request.user),
        "submissions": [
            (one, submissions.aggregates(one))
            for one in own.defer("run__summary", "offering__task_set__weights")[:100]
        ],
    }
    return render(request, "leaderboard/systems.html", context)


@researchers
@require_POST
def act(request: SignedInRequest, system_id: UUID) -> HttpResponse:
    from wrb_web.leaderboard.frontier import enter

    system = get_object_or_404(System, pk=system_id, owner=request.user)
    try:
        if "offering" in request.POST:
            offering = forms.ModelChoiceField(submissions.open_offerings(request.user)).clean(
                request.POST["offering"]
            )
            submissions.submit(system, offering)
        elif "feed" in request.POST:
            enter(
                system, forms.ModelChoiceField(Feed.objects.filter(active=True)).clean(request.POST["feed"])
            )
            messages.success(request, f"{system} is entered.")
        else:
            submissions.seal(system)
    except forms.ValidationError:
        messages.error(request, "That is no longer open.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("leaderboard:systems")
