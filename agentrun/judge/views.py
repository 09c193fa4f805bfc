from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agentrun.judge.jobs import JUDGE
from agentrun.runs.models import Run
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job, enqueue


@roles_required(Role.ADMIN)
def judge_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    from agentrun.judge.judging import model_labels

    run = get_object_or_404(Run.objects.readable_by(request.user), pk=run_id)
    jobs = Job.objects.filter(kind=JUDGE, arguments__run_id=str(run.pk))
    if request.method == "POST":
        if not jobs.filter(finished_at=None).exists():
            model = "".join(filter(str.isprintable, request.POST.get("model", ""))).strip()
            enqueue(JUDGE, owner=request.user, title=f"Judge {run}", run_id=run.pk, model=model)
        return redirect("judge:run", run.pk)
    page = Paginator(model_labels(run), 50).get_page(request.GET.get("page"))
    results = run.results.select_related("episode").in_bulk([label.subject_id for label in page])
    context = {
        "run": run,
        "job": jobs.order_by("created_at").last(),
        "page": page,
        "rows": [(label, results[label.subject_id]) for label in page],
    }
    return render(request, "judge/judge.html", context)
