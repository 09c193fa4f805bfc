"""The admin's pages. The blindness middleware closes them all to somebody who holds a seat."""

import json
import tempfile
from pathlib import Path
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.gold import campaigns, dashboard, exchange, lineage, raters, showing
from annotation.gold.forms import CampaignForm, RubricForm
from annotation.gold.judges import COUNTED, Panel
from annotation.gold.models import Campaign, Item, Pass, Rater
from benchmark.contracts.errors import Refusal
from benchmark.evidence.services import record_sighting
from benchmark.labels.models import PRECEDENCE, Label, Tier
from benchmark.labels.services import standing_labels
from benchmark.readers.corrections import Corrections
from benchmark.tasks.models import ProtocolVersion
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.bodies import takes_files

admins = roles_required(Role.ADMIN)
_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}


@admins
def campaign_list(request: SignedInRequest) -> HttpResponse:
    settled = ~Q(items__state__in=[Item.State.OPEN, Item.State.DISPUTED])
    listed = Campaign.objects.annotate(size=Count("items"), settled=Count("items", filter=settled))
    context = {
        "campaigns": listed.select_related("rubric_version").order_by("-created_at"),
        "rubrics": campaigns.newest_rubrics().values(),
        "people": [
            (rater, raters.minutes_of(rater))
            for rater in Rater.objects.select_related("user").order_by("pseudonym")
        ],
    }
    return render(request, "gold/campaigns.html", context)


@admins
def new_campaign(request: SignedInRequest) -> HttpResponse:
    form = CampaignForm(request.POST or None)
    if form.is_valid():
        chosen = dict(form.cleaned_data)
        try:
            made = campaigns.create_campaign(
                chosen.pop("name"), form.rubrics[chosen.pop("rubric")], list(chosen.pop("runs")), **chosen
            )
            return redirect("gold:campaign", made.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "gold/form.html", {"form": form, "title": "New campaign", "verb": "Create"})


@admins
def rubric_page(request: SignedInRequest, name: str) -> HttpResponse:
    if not (version := campaigns.newest_rubrics().get(name)):
        raise Http404
    text = json.dumps(
        version.rubric.model_dump(mode="json", exclude_defaults=True), indent=2, ensure_ascii=False
    )
    form = RubricForm(request.POST or None, initial={"document": text})
    if form.is_valid():
        messages.success(request, f"Saved {campaigns.store_rubric(form.cleaned_data['document'])}.")
        return redirect("gold:campaigns")
    note = (
        "Saving makes a new version; another name makes a new rubric. Campaigns keep the version that "
        "they began with."
    )
    return render(
        request, "gold/form.html", {"form": form, "title": str(version), "verb": "Save", "note": note}
    )


@admins
def campaign_page(request: SignedInRequest, campaign_id: UUID) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    if request.method == "POST":
        Campaign.objects.filter(pk=campaign.pk).update(open="open" in request.POST)
        return redirect("gold:campaign", campaign.pk)
    items = campaign.items.order_by("state", "id")
    items = items.filter(state=state) if (state := request.GET.get("state")) in Item.State.values else items
    context = {
        "campaign": campaign,
        **dashboard.summary(campaign),
        "flags": Pass.objects.filter(item__campaign=campaign, why=Pass.Why.FLAGGED).select_related("rater"),
        "page": Paginator(items, 25).get_page(request.GET.get("page")),
    }
    return render(request, "gold/campaign.html", context)


@admins
def item_page(request: SignedInRequest, item_id: UUID) -> HttpResponse:
    item = get_object_or_404(Item, pk=item_id)
    raters.note_seen(request.user, [item.subject_id])
    if item.episode:
        record_sighting(request.user, item.episode.cube, None)
    labels = sorted(
        Label.objects.filter(subject_id=item.subject_id),
        key=lambda x: (PRECEDENCE.index(Tier(x.tier)), x.name, -x.version),
    )
    standing = standing_labels(item.subject_kind, [item.subject_id]).get(item.subject_id, {})
    released = exchange.released_seats(item.campaign).filter(item=item).order_by("sealed_at")
    context = {
        **showing.content(item),
        "item": item,
        "seats": [lineage.of_seat(seat, item) for seat in released],
        "labels": [
            lineage.of_label(label, item, stands=standing.get(label.name) == label) for label in labels
        ],
    }
    return render(request, "gold/item.html", context)


@admins
def export(request: SignedInRequest, campaign_id: UUID, form: str) -> HttpResponse:
    if form not in _TYPES:
        raise Http404
    text = exchange.export_text(get_object_or_404(Campaign, pk=campaign_id), request.user, form)
    headers = {"Content-Disposition": f'attachment; filename="labels-{campaign_id}.{form}"'}
    return HttpResponse("\ufeff" * (form == "csv") + text, content_type=_TYPES[form], headers=headers)


@admins
def sheet(request: SignedInRequest, campaign_id: UUID) -> HttpResponse:
    text = exchange.blank_sheet(get_object_or_404(Campaign, pk=campaign_id))
    headers = {"Content-Disposition": f'attachment; filename="sheet-{campaign_id}.csv"'}
    return HttpResponse("\ufeff" + text, content_type=_TYPES["csv"], headers=headers)


@takes_files(50)
@admins
@require_POST
def import_file(request: SignedInRequest, campaign_id: UUID) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    if not (upload := request.FILES.get("file")):
        raise Refusal("Choose a file.")
    posted = {name: str(text).strip() for name, text in request.POST.items() if str(text).strip()}
    stated = Corrections.of(
        {name: posted[name] for name in ("sheet", "header_row", "encoding") if name in posted}
        | {"columns": {posted[role]: role for role in ("item", "rater", "value") if role in posted}}
        | {"missing": posted.get("missing", "").split()}
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "labels").write_bytes(upload.read())
        try:
            if "check" in request.POST:
                messages.info(request, f"Nothing was imported. {exchange.how_read(path, stated)}")
                return redirect("gold:campaign", campaign.pk)
            counts = exchange.import_labels(campaign, path, stated)
            if unused := exchange.unused_columns(campaign, path, stated):
                messages.warning(
                    request, f"These columns answer no question, and were left out: {', '.join(unused)}."
                )
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(path), upload.name or "The file")) from None
    messages.success(request, "Labels added: {added}. Already there: {skipped}.".format(**counts))
    return redirect("gold:campaign", campaign.pk)


@admins
def judges(request: SignedInRequest) -> HttpResponse:
    from benchmark.contracts.protocol import Protocol

    newest = ProtocolVersion.objects.order_by("pk").last()
    rules = (newest.rules if newest else Protocol()).service
    rows = [
        {"rubric": version.rubric, "author": author, "calibration": calibration, "scored": name == COUNTED}
        for name, version in campaigns.newest_rubrics().items()
        for author, calibration in Panel(name, rules).calibrations.items()
    ]
    return render(request, "gold/judges.html", {"rows": rows, "rules": rules})
