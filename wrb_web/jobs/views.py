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


def _visible_to(user: User) -> QuerySet[Job]:
    """A title can say whose run it is, so only those who run agents see other people's jobs."""
    jobs = Job.objects.select_related("owner").defer("arguments", "result")
    return jobs if user.may_act_as(Role.RESEARCHER) else jobs.filter(owner=user)


@signed_in
@require_GET
def job_list(request: SignedInRequest) -> HttpResponse:
    page = Paginator(_visible_to(request.user), 25).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"page": page, "workers": services.workers_running()})


@signed_in
@require_GET
def progress(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(_visible_to(request.user), pk=job_id)
    no_worker = job.state == Job.State.QUEUED and not services.workers_running()
    context = {"job": job, "reload": "reload" in request.GET, "no_worker": no_worker}
    response = render(request, "jobs/progress.html", context)
    if job.finished:
        response["HX-Trigger"] = "job-finished"
        if "reload" in request.GET:
            response["HX-Refresh"] = "true"
    return response


@signed_in
@require_POST
def cancel(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    jobs = Job.objects.all() if request.user.is_admin else request.user.jobs.all()
    services.cancel(get_object_or_404(jobs, pk=job_id))
    # The progress box finds out at its next poll.
    return HttpResponse(status=204) if request.headers.get("HX-Request") else redirect("jobs:list")
