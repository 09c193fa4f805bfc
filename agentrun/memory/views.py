"""The governance page."""

import time
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agentrun.memory.governing import ACTIONS, intervene
from agentrun.memory.models import Bank, Item
from agentrun.runs.models import Run
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import record_sighting
from wrb_web.accounts.access import Role, SignedInRequest, roles_required

readers = roles_required(Role.RESEARCHER, Role.EXPERT)
LONGEST_COUNTED_MINUTES = 30
_CURVE_POINTS = 400


class InterventionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name.replace("_", " ").capitalize()) for name in ACTIONS])
    number = forms.IntegerField(label="Item, or version to go back to", min_value=0, max_value=2**31 - 1)
    reason = forms.CharField(max_length=2000)


def _banks(request: SignedInRequest) -> QuerySet[Bank]:
    return (
        Bank.objects.filter(run__in=Run.objects.readable_by(request.user))
        .select_related("run__task_set")
        .defer("run__summary")
    )


@readers
def bank_list(request: SignedInRequest) -> HttpResponse:
    page = Paginator(_banks(request).order_by("-run__created_at"), 50).get_page(request.GET.get("page"))
    return render(request, "memory/banks.html", {"page": page})


@readers
def bank_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    bank, form, clock = (
        get_object_or_404(_banks(request), pk=run_id),
        InterventionForm(request.POST or None),
        f"memory:{run_id}",
    )
    may_act = bank.run.memory == "governed" and request.user.may_act_as(Role.EXPERT)
    if form.is_valid():
        if not request.user.may_act_as(Role.EXPERT):
            raise PermissionDenied("Only an expert may govern a memory.")
        minutes = min((time.time() - request.session.pop(clock, time.time())) / 60, LONGEST_COUNTED_MINUTES)
        intervene(bank, request.user, minutes=minutes, **form.cleaned_data)
        return redirect("memory:bank", run_id)
    request.session.setdefault(clock, time.time())
    for cube in EventCube.objects.filter(episodes__run=bank.run).distinct():
        record_sighting(request.user, cube, None)
    chosen = {
        name: value
        for name in ("type", "state", "key")
        if (value := request.GET.get(name, "").replace("\0", ""))
    }
    items = bank.items.filter(**chosen).select_related("parent").defer("parent__content")
    context = {
        "bank": bank,
        "form": form if may_act else None,
        "chosen": chosen,
        "choices": {"type": Item.Type.choices, "state": Item.State.choices},
        "page": Paginator(items, 50).get_page(request.GET.get("page")),
        "curve": _bias_curve(items) if "key" in chosen else None,
        "interventions": bank.interventions.select_related("expert")[:20],
        "minutes": bank.interventions.aggregate(total=Sum("minutes"))["total"] or 0,
    }
    return render(request, "memory/bank.html", context)


def _bias_curve(items: QuerySet[Item]) -> dict[str, Any] | None:
    """One lineage's remembered bias over time, in a box of 600 x 100."""
    rows = list(
        items.filter(type=Item.Type.RELIABILITY, basis="truth", state=Item.State.ACTIVE)
        .order_by("number")
        .values_list("effective_at", "content__bias")
    )
    if len(rows) < 2 or rows[0][0] == rows[-1][0]:
        return None
    (first, _), (last, _), reach = rows[0], rows[-1], max(0.1, *(abs(bias) for _, bias in rows))
    points = (
        f"{600 * (at - first) / (last - first):.1f},{50 - 50 * bias / reach:.1f}"
        for at, bias in rows[:: -(-len(rows) // _CURVE_POINTS)]
    )
    return {"points": " ".join(points), "first": first, "last": last, "reach": reach}
