"""The admin's pages. Each is a table with one or two forms."""

import json
from collections import defaultdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceCard
from benchmark.evidence.models import EventCube, Source
from benchmark.evidence.offering import offer_cubes
from benchmark.evidence.services import find_cubes
from benchmark.partners.models import Access, PartnerGroup
from benchmark.partners.services import hide_task_sets
from benchmark.tasks.families import event_family, is_used
from benchmark.tasks.models import Family, ProtocolVersion, TaskSet
from benchmark.tasks.protocols import add_protocol, current_protocol
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job, enqueue
from wrb_web.leaderboard import disclosure, forms, submissions
from wrb_web.leaderboard.models import Feed, Offering, Outage, Quota, Season, Submission
from wrb_web.paging import UncountedPage

admins = roles_required(Role.ADMIN)
PAGE_SIZE = 50
TABS = {
    "task-sets": "Task sets",
    "splits": "Splits",
    "protocols": "Protocols",
    "sources": "Source cards",
    "offerings": "Offerings and quotas",
    "partners": "Partner groups",
    "frontier": "Frontier",
    "storage": "Storage",
}


def tabs_around(tab: str) -> dict[str, Any]:
    """What manage/base.html needs to frame one tab. Storage spans all apps, so its route is the site's."""
    routes = {name: name if name == "storage" else f"leaderboard:{name}" for name in TABS}
    return {"tabs": [(routes[name], title, name == tab) for name, title in TABS.items()], "title": TABS[tab]}


def _page(
    request: SignedInRequest, tab: str, rows: QuerySet[Any] | UncountedPage[Any], **context: Any
) -> HttpResponse:
    page = rows if isinstance(rows, UncountedPage) else UncountedPage(rows, PAGE_SIZE, request)
    return render(request, f"leaderboard/manage/{tab}.html", {"page": page, **tabs_around(tab), **context})


@admins
def task_sets(request: SignedInRequest) -> HttpResponse:
    form = forms.TaskSetForm(request.POST or None)
    if form.is_valid():
        try:
            find_cubes((selection := form.selection()).cubes)
            title = f"Build tasks of {', '.join(selection.cubes)}"
            enqueue("leaderboard.build_task_set", owner=request.user, title=title, selection=selection)
            return redirect("leaderboard:task-sets")
        except Refusal as refusal:
            form.add_error("cubes", str(refusal))
    jobs = Job.objects.filter(kind="leaderboard.build_task_set")[:3]
    return _page(request, "task-sets", TaskSet.objects.defer("weights"), form=form, jobs=jobs)


@admins
def splits(request: SignedInRequest) -> HttpResponse:
    form = forms.SplitForm(request.POST or None)
    if form.is_valid():
        cube = form.cleaned_data["cube"]
        if is_used(cube.family) or Family.objects.filter(stream=cube.family).exists():
            form.add_error(
                "cube",
                "Its family already has tasks, or is a stream, whose splits follow each other in time.",
            )
        else:
            event_family(cube, current_protocol().rules, form.cleaned_data["split"])
            return redirect("leaderboard:splits")
    counts = Family.objects.order_by("split").values_list("split").annotate(Count("pk"))
    page, cubes = UncountedPage(Family.objects.all(), PAGE_SIZE, request), defaultdict(list)
    of_page = EventCube.objects.filter(family__in={family.stream or family.name for family in page})
    for key, name in of_page.values_list("family", "name"):
        cubes[key].append(name)
    families = [(family, cubes[family.stream or family.name]) for family in page]
    return _page(request, "splits", page, form=form, counts=counts, families=families)


@admins
def protocols(request: SignedInRequest) -> HttpResponse:
    current = current_protocol()
    form = forms.ProtocolForm(
        request.POST or None, initial={"document": json.dumps(json.loads(current.document), indent=2)}
    )
    if form.is_valid():
        added = add_protocol(form.cleaned_data["document"], form.cleaned_data["note"])
        messages.success(
            request,
            "Nothing was changed." if added == current else f"New tasks now use protocol {added.number}.",
        )
        return redirect("leaderboard:protocols")
    return _page(request, "protocols", ProtocolVersion.objects.all(), form=form)


@admins
def sources(request: SignedInRequest, cube_id: UUID | None = None, number: int = 0) -> HttpResponse:
    rows, context = Source.objects.select_related("cube").order_by("cube__name", "name"), {}
    if cube_id:
        source = get_object_or_404(rows, cube=cube_id, pk=number)
        card = SourceCard(**source.card)
        form = forms.CardForm(card, source.cube.tasks.exists(), request.POST or None)
        if form.is_valid():
            with transaction.atomic():
                Source.objects.filter(pk=source.pk).update(
                    card=card.model_copy(update=form.cleaned_data).model_dump(mode="json")
                )
                EventCube.objects.filter(pk=cube_id).update(
                    version=F("version") + 1
                )  # Other processes cache by it.
            return redirect("leaderboard:sources")
        context = {"form": form, "source": source}
    return _page(request, "sources", rows, **context)


@admins
def offerings(request: SignedInRequest) -> HttpResponse:
    form = forms.OfferingForm(request.POST if "name" in request.POST else None)
    quota_form = forms.QuotaForm(request.POST if "user" in request.POST else None)
    if form.is_valid():
        form.save()
    elif quota_form.is_valid():
        Quota.objects.update_or_create(
            user=quota_form.cleaned_data["user"],
            defaults={"submissions": quota_form.cleaned_data["submissions"]},
        )
    else:
        rows = (
            Offering.objects.select_related("task_set")
            .annotate(
                entries=Count("submissions"),
                finished=Count("submissions", Q(submissions__run__state="finished")),
            )
            .order_by("name")
        )
        quotas = Quota.objects.select_related("user")
        return _page(
            request,
            "offerings",
            rows,
            form=form,
            quota_form=quota_form,
            quotas=quotas,
            usual=Quota.DEFAULT,
            submissions=submissions.newest_with_progress(100),
        )
    return redirect("leaderboard:offerings")


@admins
@require_POST
def change_offering(request: SignedInRequest, offering_id: UUID) -> HttpResponse:
    """Releasing closes it: a team that has seen scores must not submit again."""
    offering = get_object_or_404(Offering, pk=offering_id)
    if "release" in request.POST:
        disclosure.release_scores(offering)
    else:
        Offering.objects.filter(pk=offering.pk, released=False).update(open="open" in request.POST)
    return redirect("leaderboard:offerings")


@admins
def partners(request: SignedInRequest, group_id: UUID | None = None) -> HttpResponse:
    group = get_object_or_404(PartnerGroup, pk=group_id) if group_id else None
    offer = offer_cubes(EventCube.objects.all(), request.GET.get("q", ""))
    form = forms.PartnerForm(offer, request.POST or None, instance=group)
    if form.is_valid():
        with transaction.atomic():
            hide_task_sets(form.save())
        return redirect("leaderboard:partners")
    groups = PartnerGroup.objects.prefetch_related("members", "cubes")
    return _page(
        request,
        "partners",
        Access.objects.select_related("user", "cube"),
        form=form,
        groups=groups,
        offer=offer,
    )


@admins
def frontier(request: SignedInRequest, feed_id: UUID | None = None) -> HttpResponse:
    form = forms.FeedForm(
        request.POST or None, instance=get_object_or_404(Feed, pk=feed_id) if feed_id else None
    )
    if form.is_valid():
        form.save()
        return redirect("leaderboard:frontier")
    seasons = Season.objects.select_related("feed", "task_set").annotate(
        opened=Count("rounds"), scored=Count("rounds__scored_at")
    )
    outages = Outage.objects.select_related("feed").order_by("-began_at")[:20]
    context = {"form": form, "feeds": Feed.objects.all(), "outages": outages, "standings": _standings()}
    return _page(request, "frontier", seasons.order_by("-starts_at"), **context)


def _standings() -> list[dict[str, Any]]:
    """Of the seasons that are not closed, over the rounds whose truth has come."""
    from agentrun.runs.items import scored_items
    from benchmark.ranking.estimator import score

    rows = []
    for entry in Submission.objects.filter(season__isnull=False, season__closed_at=None).select_related(
        "system", "season__feed", "season__protocol"
    ):
        assert entry.season
        tracks = score(scored_items([entry.run], brief=True), entry.season.protocol.rules).tracks
        rows.append({"entry": entry, **dict(tracks.get("T1", {}))})
    return rows
