from functools import cache
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from benchmark.archives.forms import EDGES, NewCubeForm
from benchmark.archives.jobs import FETCH
from benchmark.archives.manifest import manifest_of
from benchmark.archives.sizes import size_of
from benchmark.contracts.errors import Refusal
from benchmark.evidence.services import may_see, visible_cubes
from wrb_web.accounts.access import SignedInRequest, roles_required
from wrb_web.accounts.models import Role
from wrb_web.jobs.services import Job, enqueue

_OUTLINE_DEGREES = 0.05


@roles_required(Role.RESEARCHER)
@require_http_methods(["GET", "POST"])
def new_cube(request: SignedInRequest) -> HttpResponse:
    form = NewCubeForm(request.user, request.POST or None)
    if form.is_valid() and "size" not in request.POST:
        name, requests = form.cleaned_data["name"], [found.model_dump(mode="json") for found in form.requests]
        job = enqueue(
            FETCH,
            owner=request.user,
            title=f"Fetch {name}",
            queue="bulk",
            cube=name,
            requests=requests,
            keep_originals=not form.cleaned_data["cropped_only"],
        )
        return redirect("archives:fetch", job.pk)
    context = {"form": form, "edges": [form[edge] for edge in EDGES], "outline": _state_outlines()}
    context["size"] = str(size_of(form.requests)) if form.requests else ""
    return render(request, "archives/new_cube.html", context)


@roles_required(Role.RESEARCHER)
@require_http_methods(["GET", "POST"])
def fetch_status(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    jobs = Job.objects.filter(kind=FETCH)
    job = get_object_or_404(jobs if request.user.is_admin else jobs.filter(owner=request.user), pk=job_id)
    if request.method == "POST":
        if job.finished:
            job = enqueue(FETCH, owner=request.user, title=job.title, queue=job.queue, **job.arguments)
        return redirect("archives:fetch", job.pk)
    cube = visible_cubes(request.user).filter(name=job.arguments["cube"]).first()
    context = {"job": job, "cube": cube, "may_export": cube and may_see(request.user, cube, None)}
    return render(request, "archives/fetch.html", context)


@roles_required(Role.RESEARCHER)
@require_GET
def manifest(request: SignedInRequest, cube_id: UUID) -> HttpResponse:
    cube = get_object_or_404(visible_cubes(request.user), pk=cube_id)
    if not may_see(request.user, cube, None):
        raise Refusal("part of this cube is held out, so only an admin can export its manifest")
    headers = {"Content-Disposition": 'attachment; filename="manifest.json"'}
    return HttpResponse(manifest_of(cube).model_dump_json(indent=1), "application/json", headers=headers)


@cache
def _state_outlines() -> str:
    """An SVG path in degrees, with y pointing south."""
    import shapely

    from benchmark.geography.boundaries import states

    polygons = shapely.get_parts([state.shape.simplify(_OUTLINE_DEGREES) for state in states().values()])
    rings = (ring.coords for ring in shapely.get_rings(polygons))
    return "".join("M" + "L".join(f"{x:.2f} {-y:.2f}" for x, y in ring) + "Z" for ring in rings)
