from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Case, F, FloatField, When
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from agentrun.runs import services
from agentrun.runs.models import SHOWN_NOWCAST, Run
from agentrun.viewer.caution import shows_truth
from agentrun.viewer.differences import names_apart
from agentrun.viewer.episode_views import export_lines
from agentrun.viewer.forms import ResultFilter, RunForm
from agentrun.viewer.nowcast_views import forecast_beside_truth
from agentrun.viewer.tables import diagnostic_rows, rivals, track_sections
from benchmark.contracts.errors import Refusal
from benchmark.contracts.task import TRACK_TITLES
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import record_truth_seen
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import remembered, workers_running
from wrb_web.paging import UncountedPage

researchers = roles_required(Role.RESEARCHER)
PAGE_SIZE = 50
RESULTS_SHOWN = 12
MOST_SORTED_AT_ONCE = 20_000
MOST_RIVALS = 30
MOST_COMPARED_AT_ONCE = 1000


def _run(request: SignedInRequest, run_id: UUID) -> Run:
    run = get_object_or_404(
        Run.objects.visible_to(request.user).select_related("task_set", "owner").defer("task_set__weights"),
        pk=run_id,
    )
    services.notice_stopped_jobs(run)
    return run


def _own_run(request: SignedInRequest, run_id: UUID) -> Run:
    run = _run(request, run_id)
    if run.owner != request.user and not request.user.is_admin:
        raise PermissionDenied("Only the run's owner or an admin may do that.")
    return run


@researchers
def run_list(request: SignedInRequest) -> HttpResponse:
    runs = Run.objects.visible_to(request.user).select_related("task_set", "owner")
    runs = runs.defer("summary", "task_set__weights")
    if search := request.GET.get("q", "").replace("\0", "").strip():
        runs = runs.filter(agent__icontains=search) | runs.filter(task_set__title__icontains=search)
    else:  # An experiment makes dozens, which its own page lists.
        runs = runs.filter(experiment="")
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [
        (run, [(run.headline or {}).get("scores", {}).get(track) for track in TRACK_TITLES]) for run in page
    ]
    return render(
        request, "viewer/runs.html", {"page": page, "rows": rows, "tracks": TRACK_TITLES, "search": search}
    )


@researchers
def new_run(request: SignedInRequest) -> HttpResponse:
    initial = (
        {"cubes": request.GET.getlist("cube")}
        if "cube" in request.GET
        else {"tasks": request.GET.get("suite", "sim-1")}
    )
    form = RunForm(request.user, request.POST or None, search=request.GET.get("q", ""), initial=initial)
    if form.is_valid():
        try:
            return redirect(
                "viewer:run", services.start_run(request.user, form.settings(), form.selection()).pk
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "viewer/new_run.html", {"form": form})


def _progress(run: Run) -> dict[str, Any]:
    preparing = run.jobs.filter(kind="runs.prepare", finished_at=None).first()
    stalled = run.active and run.kind == Run.Kind.BUILT_IN and not workers_running()
    return {"run": run, "closed": services.closed_count(run), "preparing": preparing, "no_worker": stalled}


def _points_lost(run: Run) -> Case:
    """Against a perfect answer. 100 is what the floor loses on the average task of the same contract."""
    tracks = run.summary["tracks"].values() if run.summary else ()
    ranges = {
        name: row["oracle"] - row["floor"] for track in tracks for name, row in track["contracts"].items()
    }
    lost = 100 * (F("oracle") - F("utility"))
    return Case(
        *(When(contract=name, then=lost / span) for name, span in ranges.items() if span > 0),
        output_field=FloatField(null=True),
    )


@researchers
@shows_truth
def run_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    run = _run(request, run_id)
    readable = Run.objects.readable_by(request.user).filter(pk=run.pk).exists()
    results, filters = run.results.all() if readable else run.results.none(), ResultFilter(request.GET)
    # Naming the run twice lets the database walk its episodes in order, and stop after one page.
    listed = filters.apply(run, results.filter(episode__run=run)).select_related("episode__cube")
    listed = listed.defer("metrics", "answer", "episode__tally", "episode__manifest")
    # Sorting reads every result, so a very large run is sorted only on request.
    by_loss = request.GET.get("order", "loss" if run.planned <= MOST_SORTED_AT_ONCE else "") == "loss"
    order = [F("points_lost").desc(nulls_last=True)] if by_loss and run.summary else []
    listed = listed.annotate(points_lost=_points_lost(run)).order_by(*order, "episode__position", "position")
    page = UncountedPage(listed, RESULTS_SHOWN, request)
    context = {**_progress(run), "page": page, "filters": filters, "by_loss": bool(order)}
    if run.summary:
        peers = Run.objects.visible_to(request.user).filter(
            task_set=run.task_set, mode=run.mode, state="finished"
        )
        context |= {
            "sections": track_sections(run.summary),
            "diagnostics": diagnostic_rows(run.summary),
            "rivals": rivals(list(peers.defer("summary")[:MOST_RIVALS])),
        }
    if example := results.filter(SHOWN_NOWCAST).order_by("floor").first():
        context["comparison"] = forecast_beside_truth(request, example)
    return render(request, "viewer/run.html", context)


@researchers
def against(request: SignedInRequest, run_id: UUID, other_id: UUID) -> HttpResponse:
    from agentrun.runs.analysis import comparison_of

    run, other = _run(request, run_id), _run(request, other_id)
    context: dict[str, Any] = {"run": run, "other": other, "names": names_apart(run, other)}
    large = max(run.planned, other.planned) > MOST_COMPARED_AT_ONCE
    if large and run.state == other.state == Run.State.FINISHED:
        job = remembered(
            "runs.compare", owner=request.user, title="Compare two runs", run_id=run.pk, other_id=other.pk
        )
        context |= job.result or {"job": job}
    else:
        context |= dict(comparison_of(other, [run]))
    return render(request, "viewer/against.html", context)


@researchers
def export(request: SignedInRequest, run_id: UUID) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.readable_by(request.user), pk=run_id)
    record_truth_seen(request.user, EventCube.objects.filter(episodes__run=run))
    headers = {"Content-Disposition": f'attachment; filename="run-{run.pk}.jsonl"'}
    return StreamingHttpResponse(export_lines(run), content_type="application/jsonl", headers=headers)


@researchers
def progress(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    run = _run(request, run_id)
    return (
        render(request, "viewer/progress.html", _progress(run)) if run.active else HttpResponseClientRefresh()
    )


@researchers
@require_POST
def cancel(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    services.stop_run(_own_run(request, run_id), Run.State.CANCELLED)
    return redirect("viewer:run", run_id)


@researchers
@require_POST
def resume(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    services.resume_run(_own_run(request, run_id))
    return redirect("viewer:run", run_id)
