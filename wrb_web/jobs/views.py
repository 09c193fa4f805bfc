from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from wrb_web.accounts.access import Role, SignedInRequest, signed_in
from wrb_web.accounts.models import User
from wrb_web.jobs import services
from wrb_web.jobs.models import Job
from wrb_web.jobs.sharing import Line


def _open_to(user: User) -> QuerySet[Job]:
    """A job's title, progress and error can name hidden data, so they are for its owner and admins."""
    return Job.objects.all() if user.is_admin else user.jobs.all()


@signed_in
@require_GET
def job_list(request: SignedInRequest) -> HttpResponse:
    jobs = _open_to(request.user).select_related("owner").defer("arguments", "result")
    page, line = Paginator(jobs, 25).get_page(request.GET.get("page")), Line()
    rows = [(job, line.cause_of_wait(job)) for job in page]
    return render(
        request, "jobs/list.html", {"page": page, "rows": rows, "workers": services.workers_running()}
    )


@signed_in
@require_GET
def progress(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    """Researchers share pages that wait for a job, so they may follow another's, without its words."""
    user = request.user
    jobs = Job.objects.all() if user.may_act_as(Role.RESEARCHER) else _open_to(user)
    job = get_object_or_404(jobs.defer("arguments", "result"), pk=job_id)
    if not user.is_admin and job.owner_id != user.pk:
        job.title, job.progress_text, job.error = "Another person's job", "", ""
    context: dict[str, object] = {"job": job, "reload": "reload" in request.GET}
    if job.state == Job.State.QUEUED:
        context |= {"no_worker": not services.workers_running(), "cause_of_wait": Line().cause_of_wait(job)}
    response = render(request, "jobs/progress.html", context)
    if job.finished:
        response["HX-Trigger"] = "job-finished"
        if "reload" in request.GET:
            response["HX-Refresh"] = "true"
    return response


@signed_in
@require_POST
def cancel(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    services.cancel(get_object_or_404(_open_to(request.user), pk=job_id))
    # The progress box finds out at its next poll.
    return HttpResponse(status=204) if request.headers.get("HX-Request") else redirect("jobs:list")
