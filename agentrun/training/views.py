from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentrun.training.models import Training
from agentrun.training.services import newest_training, start_training
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job


@roles_required(Role.RESEARCHER)
def agents_page(request: SignedInRequest) -> HttpResponse:
    from agentrun.controller.bayes.fit import shipped_fit, shipped_sha256
    from agentrun.training.catalogue import list_agents

    last = Training.objects.defer("document").order_by("-created_at").first()
    unfinished = last.jobs.exclude(state="done").order_by("created_at") if last and not last.version else None
    preparing = None if last else Job.objects.filter(kind="training.demo", finished_at=None).first()
    context = {
        "agents": list_agents(),
        "shipped": {"card": shipped_fit().card, "sha256": shipped_sha256()},
        "training": (training := newest_training()),
        "training_title": f"{training}, for protocol 1",
        "underway": last if unfinished else None,
        "job": preparing or (unfinished and unfinished.first()),
    }
    return render(request, "training/agents.html", context)


@roles_required(Role.ADMIN)
@require_POST
def train(request: SignedInRequest) -> HttpResponse:
    start_training(request.user)
    return redirect("training:agents")
