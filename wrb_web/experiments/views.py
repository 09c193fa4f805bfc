from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import record_truth_seen
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.experiments import services
from wrb_web.experiments.forms import StartForm
from wrb_web.experiments.models import Experiment
from wrb_web.jobs.services import workers_running

researchers = roles_required(Role.RESEARCHER)


def _experiment(request: SignedInRequest, experiment_id: UUID, **wanted: object) -> Experiment:
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id, **wanted)
    services.notice_stopped_jobs(experiment)
    return experiment


def _may_steer(request: SignedInRequest, experiment: Experiment) -> bool:
    return request.user.is_admin or experiment.owner == request.user


def _own(request: SignedInRequest, experiment_id: UUID) -> Experiment:
    if not _may_steer(request, experiment := _experiment(request, experiment_id)):
        raise PermissionDenied("Only the experiment's owner or an admin may do that.")
    return experiment


def _see_truth(request: SignedInRequest, experiment: Experiment) -> None:
    """Item rows tell how each case ended."""
    record_truth_seen(
        request.user, EventCube.objects.filter(name__in=list((experiment.layout or {})["cubes"]))
    )


@researchers
def experiment_list(request: SignedInRequest) -> HttpResponse:
    from wrb_web.experiments.design import all_designs

    visible = (
        Experiment.objects.visible_to(request.user).select_related("registration", "owner").defer("document")
    )
    for experiment in visible.filter(state=Experiment.State.RUNNING):
        services.notice_stopped_jobs(experiment)
    newest = {
        experiment.design: experiment
        for experiment in visible.order_by("design", "-created_at").distinct("design")
    }
    context = {
        "designs": [(design, newest.get(name)) for name, design in all_designs().items()],
        "page": Paginator(visible, 20).get_page(request.GET.get("page")),
    }
    return render(request, "experiments/list.html", context)


@researchers
def start(request: SignedInRequest, name: str) -> HttpResponse:
    from wrb_web.experiments.design import all_designs

    if (design := all_designs().get(name)) is None:
        raise Http404
    form = StartForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            plan = services.make_plan(
                request.user,
                name,
                chosen["size"],
                seed=chosen["seed"],
                models=form.listed("models"),
                cubes=form.listed("cubes"),
                suite=chosen["suite"],
            )
            return redirect("experiments:experiment", services.start_experiment(request.user, plan).pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(
        request, "experiments/start.html", {"plan": design, "form": form}, status=400 if form.errors else 200
    )


def _progress(experiment: Experiment) -> dict[str, object]:
    done, total, text = services.progress_of(experiment)
    return {
        "experiment": experiment,
        "done": done,
        "total": total,
        "text": text,
        "no_worker": not workers_running(),
    }


@researchers
def experiment_page(request: SignedInRequest, experiment_id: UUID) -> HttpResponse:
    from wrb_web.experiments.items import stored_rows
    from wrb_web.experiments.report import report_context

    experiment = _experiment(request, experiment_id)
    if experiment.state == Experiment.State.FINISHED:
        _see_truth(request, experiment)
        context = report_context(experiment, stored_rows(experiment))
        context |= {"items_url": reverse("experiments:items", args=[experiment.pk]), "linked": True}
    else:
        context = _progress(experiment) | {
            "plan": experiment.plan,
            "may_steer": _may_steer(request, experiment),
        }
    context["parts"] = experiment.parts.select_related("run").defer("items", "run__summary")
    return render(request, "experiments/experiment.html", context)


@researchers
def progress(request: SignedInRequest, experiment_id: UUID) -> HttpResponse:
    experiment = _experiment(request, experiment_id)
    if experiment.state != Experiment.State.RUNNING:
        return HttpResponseClientRefresh()
    return render(request, "experiments/progress.html", _progress(experiment))


@researchers
def download(request: SignedInRequest, experiment_id: UUID, suffix: str) -> HttpResponse:
    from wrb_web.experiments.items import as_csv, stored_rows
    from wrb_web.experiments.report import file_stem, report_file

    experiment = _experiment(request, experiment_id, state=Experiment.State.FINISHED)
    _see_truth(request, experiment)
    text = report_file(experiment) if suffix == "html" else as_csv(stored_rows(experiment))
    headers = {"Content-Disposition": f'attachment; filename="{file_stem(experiment)}.{suffix}"'}
    return HttpResponse(text, content_type=f"text/{suffix}; charset=utf-8", headers=headers)


@researchers
@require_POST
def cancel(request: SignedInRequest, experiment_id: UUID) -> HttpResponse:
    services.stop(_own(request, experiment_id))
    return redirect("experiments:experiment", experiment_id)


@researchers
@require_POST
def resume(request: SignedInRequest, experiment_id: UUID) -> HttpResponse:
    services.resume(_own(request, experiment_id))
    return redirect("experiments:experiment", experiment_id)


@researchers
def gates(request: SignedInRequest) -> HttpResponse:
    from wrb_web.experiments.gates import GATES, Evidence

    evidence = Evidence(request.user)
    verdicts = evidence.gates()
    listed = [
        {
            "number": n,
            "title": title,
            "design": design,
            "rule": rule,
            "verdicts": [v for v in verdicts if v.gate == n],
        }
        for n, (title, design, rule) in GATES.items()
    ]
    return render(request, "experiments/gates.html", {"gates": listed, "minutes": list(evidence.minutes())})
