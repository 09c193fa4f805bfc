"""The governance pages."""

import time
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentrun.memory import policies
from agentrun.memory.charts import source_charts
from agentrun.memory.governing import ACTIONS, intervene
from agentrun.memory.models import Bank, Item
from agentrun.memory.presentation import describe, side_by_side
from agentrun.runs.models import Run
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import record_truth_seen
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs.services import Job

readers = roles_required(Role.RESEARCHER, Role.EXPERT)
LONGEST_COUNTED_MINUTES = 30
_NEIGHBOURS, _POLICIES_SHOWN, _STATIONS_SHOWN = 8, 4, 12


class InterventionForm(forms.Form):
    action = forms.ChoiceField(choices=ACTIONS.items())
    number = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    reason = forms.CharField(max_length=2000)


def _banks(request: SignedInRequest) -> QuerySet[Bank]:
    """An expert also governs an outside agent's memory while it plays: that holds nothing ahead of the run."""
    allowed = Q(run__in=Run.objects.readable_by(request.user))
    if request.user.may_act_as(Role.EXPERT):
        governed = Q(run__memory="governed", run__kind=Run.Kind.OUTSIDE)
        allowed |= governed if request.user.is_admin else governed & Q(run__task_set__hidden=False)
    return Bank.objects.filter(allowed).select_related("run__task_set").defer("run__summary")


def _open(request: SignedInRequest, run_id: UUID, tab: str) -> tuple[Bank, dict[str, Any]]:
    """An expert's minutes run from the first page of a memory that they open, up to their next action on it."""
    bank = get_object_or_404(_banks(request), pk=run_id)
    if may_act := bank.governed and request.user.may_act_as(Role.EXPERT):
        request.session.setdefault(f"memory:{run_id}", time.time())
    record_truth_seen(request.user, EventCube.objects.filter(episodes__run=bank.run))
    totals = bank.interventions.aggregate(
        actions=Count("pk"), spent=Sum("minutes", default=0), simulated=Count("pk", filter=Q(expert=None))
    )
    return bank, {"bank": bank, "tab": tab, "may_act": may_act, **totals}


@readers
def bank_list(request: SignedInRequest) -> HttpResponse:
    page = Paginator(_banks(request).order_by("-run__created_at"), 50).get_page(request.GET.get("page"))
    return render(request, "memory/banks.html", {"page": page})


@readers
def bank_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    bank, context = _open(request, run_id, "items")
    chosen = {
        name: value
        for name in ("type", "state", "key")
        if (value := request.GET.get(name, "").replace("\0", ""))
    }
    items = bank.items.filter(**chosen, **{"withdrawn_at": None} if "state" in chosen else {})
    page = Paginator(items.defer("lesson"), 25).get_page(request.GET.get("page"))
    context |= {
        "chosen": chosen,
        "choices": {"type": Item.Type.choices, "state": Item.State.choices},
        "page": page,
        "rows": [describe(item) for item in page],
        "quarantined": bank.items.filter(state=Item.State.QUARANTINED, withdrawn_at=None).count(),
        "reliability": source_charts(bank.items.all(), request.GET.get("topic", "")),
    }
    return render(request, "memory/bank.html", context)


@readers
def item_page(request: SignedInRequest, run_id: UUID, number: int) -> HttpResponse:
    bank, context = _open(request, run_id, "")
    item = get_object_or_404(bank.items.select_related("episode"), number=number)
    lineage = (
        bank.items.filter(key=item.key)
        .select_related("parent")
        .defer("lesson", "parent__lesson", "parent__content")
    )
    later = list(lineage.filter(number__gt=number).order_by("number")[:_NEIGHBOURS])
    near = [*reversed(later), *lineage.filter(number__lte=number)[: _NEIGHBOURS + 1]]
    lesson = item.lesson or {"stations": (), "forecast": (), "observed": ()}
    pairs = zip(lesson["stations"], lesson["forecast"], lesson["observed"], strict=True)
    errors = sorted(((name, f, o, f - o) for name, f, o in pairs), key=lambda row: -abs(row[3]))
    context |= {
        "shown": describe(item),
        "rows": [describe(one) for one in near],
        "errors": errors[:_STATIONS_SHOWN],
        "may_open_episode": request.user.may_act_as(Role.RESEARCHER)
        and Run.objects.readable_by(request.user).filter(pk=run_id).exists(),
    }
    return render(request, "memory/item.html", context)


@readers
def policy_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    bank, context = _open(request, run_id, "policies")
    page = Paginator(bank.policies.all(), _POLICIES_SHOWN).get_page(request.GET.get("page"))
    searches = Job.objects.filter(kind="memory.evolve", arguments__run_id=str(run_id), owner=request.user)
    job = searches.order_by("-created_at").first()
    context |= side_by_side(bank.policy, list(page)[::-1]) | {
        "page": page,
        "in_force": bank.changes[-1]["id"] if bank.changes else None,
        "job": job if job and job.state != Job.State.DONE else None,
        "may_search": request.user.may_act_as(Role.RESEARCHER),
    }
    return render(request, "memory/policies.html", context)


@readers
def history_page(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    bank, context = _open(request, run_id, "history")
    page = Paginator(bank.interventions.select_related("expert").defer("undo"), 50).get_page(
        request.GET.get("page")
    )
    by_expert = bank.interventions.order_by("expert__username").values("expert__username")
    context |= {
        "page": page,
        "rows": [(one, ACTIONS[one.action]) for one in page],
        "experts": by_expert.annotate(actions=Count("pk"), spent=Sum("minutes")),
    }
    return render(request, "memory/history.html", context)


@roles_required(Role.RESEARCHER)
@require_POST
def search(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    policies.start_search(request.user, get_object_or_404(_banks(request), pk=run_id).run)
    return redirect("memory:policies", run_id)


@roles_required(Role.EXPERT)
@require_POST
def act(request: SignedInRequest, run_id: UUID) -> HttpResponse:
    bank, form, clock = (
        get_object_or_404(_banks(request), pk=run_id),
        InterventionForm(request.POST),
        f"memory:{run_id}",
    )
    if not form.is_valid():
        raise Refusal("; ".join(f"{name}: {faults[0]}" for name, faults in form.errors.items()))
    minutes = min((time.time() - request.session.get(clock, time.time())) / 60, LONGEST_COUNTED_MINUTES)
    intervene(bank, request.user, minutes=minutes, **form.cleaned_data)
    request.session.pop(clock, None)
    done = f"{ACTIONS[form.cleaned_data['action']]} {form.cleaned_data['number']}"
    messages.success(request, f"{done}, and {minutes:.1f} minutes counted.")
    return redirect("memory:history", run_id)
