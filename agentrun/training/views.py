from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentrun.runs.models import Run
from agentrun.training.models import Training
from agentrun.training.services import newest_training, start_training
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job, enqueue


@roles_required(Role.RESEARCHER)
def agents_page(request: SignedInRequest) -> HttpResponse:
    from agentrun.training.catalogue import list_agents

    last = Training.objects.defer("document").order_by("-created_at").first()
    unfinished = last.jobs.exclude(state="done").order_by("created_at") if last and not last.version else None
    preparing = None if last else Job.objects.filter(kind="training.demo", finished_at=None).first()
    context = {
        "agents": list_agents(),
        "training": newest_training(),
        "underway": last if unfinished else None,
        "job": preparing or (unfinished and unfinished.first()),
    }
    return render(request, "training/agents.html", context)


@roles_required(Role.ADMIN)
@require_POST
def train(request: SignedInRequest) -> HttpResponse:
    start_training(request.user)
    return redirect("training:agents")


@roles_required(Role.ADMIN)
def judge_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    from agentrun.training.judging import model_labels

    run = get_object_or_404(Run.objects.readable_by(request.user), pk=run_id)
    jobs = Job.objects.filter(kind="training.judge", arguments__run_id=str(run.pk))
    if request.method == "POST":
        if not jobs.filter(finished_at=None).exists():
            model = "".join(filter(str.isprintable, request.POST.get("model", ""))).strip()
            enqueue("training.judge", owner=request.user, title=f"Judge {run}", run_id=run.pk, model=model)
        return redirect("training:judge", run.pk)
    page = Paginator(model_labels(run), 50).get_page(request.GET.get("page"))
    results = run.results.select_related("episode").in_bulk([label.subject_id for label in page])
    context = {
        "run": run,
        "job": jobs.order_by("created_at").last(),
        "page": page,
        "rows": [(label, results[label.subject_id]) for label in page],
    }
    return render(request, "training/judge.html", context)
