"""The forecaster's home, what follows a case, and the admin's studies."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentrun.viewer.tables import reliability_curves
from annotation.desk import assigning
from annotation.desk.forms import AfterCaseForm, LanguagesForm, StudyForm
from annotation.desk.models import Assignment, Forecaster, Study
from annotation.desk.studies import create_study
from annotation.desk.views.case import forecasters, own_assignment
from annotation.desk.views.debrief import has_debrief
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job, enqueue

admins = roles_required(Role.ADMIN)


@forecasters
def home(request: SignedInRequest) -> HttpResponse:
    from annotation.desk.results import own_reliability

    studies = [
        (study, assigning.eligible(request.user, study).values("cube", "decision_time").distinct().count())
        for study in assigning.studies_of(request.user)
    ]
    done = Assignment.objects.filter(user=request.user, episode__state="closed", case__study__practice=False)
    context = {
        "open": assigning.open_assignment(request.user),
        "studies": sorted(studies, key=lambda pair: not pair[0].practice),
        "done": done.select_related("case__study__task_set", "episode")[:50],
        "has_practice": Study.objects.filter(practice=True).exists(),
        "preparing": _preparing().exists(),
        "languages": LanguagesForm(initial={"languages": assigning.languages_of(request.user)}),
        "curves": reliability_curves(own_reliability(request.user)),
    }
    return render(request, "desk/home.html", context)


def _preparing() -> QuerySet[Job]:
    return Job.objects.filter(kind__in=["desk.practice", "desk.demo"], finished_at=None)


@forecasters
@require_POST
def prepare_practice(request: SignedInRequest) -> HttpResponse:
    if not _preparing().exists() and not Study.objects.filter(practice=True).exists():
        enqueue("desk.practice", owner=request.user, title="Simulate the practice case")
    return redirect("desk:home")


@forecasters
@require_POST
def languages(request: SignedInRequest) -> HttpResponse:
    if (form := LanguagesForm(request.POST)).is_valid():
        Forecaster.objects.update_or_create(user=request.user, defaults=form.cleaned_data)
        messages.success(request, "Your languages are saved.")
    else:
        messages.error(request, "Tick at least one language.")
    return redirect("desk:home")


@forecasters
@require_POST
def start(request: SignedInRequest, study_id: UUID) -> HttpResponse:
    if assignment := assigning.assign(
        request.user, get_object_or_404(assigning.studies_of(request.user), pk=study_id)
    ):
        return redirect("desk:case", assignment.pk)
    messages.info(request, "This study has no further case for you.")
    return redirect("desk:home")


@forecasters
def after(request: SignedInRequest, assignment_id: UUID) -> HttpResponse:
    assignment = own_assignment(request, assignment_id)
    if assignment.episode.state != "closed":
        return redirect("desk:case", assignment_id)
    form = AfterCaseForm(request.POST or None, instance=assignment)
    asked = assignment.workload is None and not assignment.case.study.practice
    if asked and form.is_valid():
        form.save()
        return redirect("desk:after", assignment_id)
    study = assignment.case.study
    context = {
        "assignment": assignment,
        "study": study,
        "form": form if asked else None,
        "has_debrief": has_debrief(assignment),
        "at_stake": assigning.cases_at_stake(request.user, assignment.case.cube),
        "more": not study.closed and assigning.eligible(request.user, study).exists(),
    }
    return render(request, "desk/after.html", context)


@admins
def study_list(request: SignedInRequest) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_valid():
        try:
            study = create_study(request.user, **form.cleaned_data)
            drawn, wanted = study.cases.filter(fault="").count(), form.cleaned_data["size"]
            if drawn < wanted:
                messages.warning(
                    request,
                    f"Only {drawn} of the {wanted} cases could be drawn: a study takes one case a decision time, "
                    "and this task set has no more that a person can work.",
                )
            return redirect("desk:study", study.pk)
        except Refusal as refusal:
            form.add_error("task_set", str(refusal))
    sealed = Count("cases__assignments", filter=Q(cases__assignments__episode__state="closed"))
    studies = Study.objects.filter(practice=False).annotate(size=Count("cases", distinct=True), sealed=sealed)
    return render(
        request,
        "desk/studies.html",
        {"form": form, "studies": studies.select_related("task_set").order_by("-created_at")},
    )


@roles_required(Role.RESEARCHER, Role.FORECASTER)
def study_page(request: SignedInRequest, study_id: UUID) -> HttpResponse:
    from annotation.desk import results

    study, user = (
        get_object_or_404(Study.objects.select_related("task_set"), pk=study_id, practice=False),
        request.user,
    )
    if not user.is_admin and (study.task_set.hidden or not (study.closed or user.has_role(Role.RESEARCHER))):
        raise PermissionDenied("This study's results are not open to you yet.")
    if request.method == "POST" and user.is_admin:
        if "closed" in request.POST:
            Study.objects.filter(pk=study_id).update(closed=request.POST["closed"] == "yes")
        else:
            study.forecasters.add(
                *StudyForm.base_fields["forecasters"].clean(request.POST.getlist("forecasters"))
            )
        return redirect("desk:study", study_id)
    counted = results.counted(study)
    context: dict[str, Any] = {
        "study": study,
        "tables": [
            (title, results.comparisons(study, cases), cases.count())
            for title, cases in (
                ("All cases", counted),
                ("Without recognised cases", counted.filter(recognised=False)),
            )
        ],
        "agents_played": study.cases.filter(agent_scores__isnull=False).exists(),
        "people": results.by_forecaster(study, user),
        "strata": study.cases.values("stratum")
        .annotate(size=Count("pk", distinct=True), given=Count("assignments"))
        .order_by("stratum"),
        "spoiled": Assignment.objects.filter(case__study=study, spoiled=True).count(),
        "invitable": StudyForm.base_fields["forecasters"].queryset.exclude(studies=study),  # type: ignore[attr-defined]
    }
    return render(request, "desk/study.html", context)
