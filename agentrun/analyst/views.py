from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agentrun.analyst import forms, services, sources
from agentrun.analyst.models import Conversation, DataSet, Notice, Region, Report, Watch
from benchmark.contracts.errors import Refusal
from benchmark.evidence.offering import offer_cubes
from benchmark.evidence.services import visible_cubes
from benchmark.readers.corrections import Corrections
from wrb_web.accounts.access import roles_required
from wrb_web.accounts.models import Role
from wrb_web.bodies import takes_files

analysts = roles_required(Role.ANALYST, Role.RESEARCHER)
_LAYERS = {
    "source": ("Source", "来源"),
    "method": ("Method", "方法"),
    "uncertainty": ("Uncertainty", "不确定性"),
    "comparison": ("Comparison", "对比"),
}
_REMOVABLE = {
    "conversation": Conversation,
    "region": Region,
    "report": Report,
    "watch": Watch,
    "notice": Notice,
}
_EXAMPLES = (
    "Is it getting hotter here?",
    "Which month is the wettest?",
    "What is the 50-year daily rainfall?",
    "近三十年夏季降水的趋势",
    "Was there a year like the latest year?",
)


def _action(back: str) -> Callable[[Callable[..., Any]], Any]:
    """A POST whose refusal is shown on the page that it came from."""

    def decorate(view: Callable[..., Any]) -> Any:
        @wraps(view)
        def guarded(request: Any, **path: Any) -> HttpResponse:
            try:
                target = view(request, **path)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                target = None
            return target or redirect(f"analyst:{back}", **({} if back == "home" else path))

        return analysts(require_POST(guarded))

    return decorate


def _own(request: Any, model: Any, pk: UUID) -> Any:
    return get_object_or_404(model, pk=pk, owner=request.user)


def _shown(number: int, question: str, reply: dict[str, Any]) -> dict[str, Any]:
    from agentrun.analyst.charts import chart_of
    from agentrun.analyst.language.wording import leaves

    chinese = reply["context"]["chinese"]
    shown = {"number": number, "question": question, "reply": reply, "language": "zh" if chinese else "en"}
    for call in reply["calls"]:
        shown |= {
            "call": call,
            "chart": chart_of(call, chinese),
            "layers": [(titles[chinese], reply["layers"][name]) for name, titles in _LAYERS.items()],
            "fields": [
                (path, f"{v:.6g}" if isinstance(v, float) else str(v))
                for path, v in leaves(call).items()
                if ".months." not in path
            ],
        }
    return shown


@analysts
def home(request: Any) -> HttpResponse:
    recent = Conversation.objects.filter(owner=request.user).order_by("-created_at")[:30]
    return render(
        request,
        "analyst/home.html",
        {
            "data_sets": sources.visible_data_sets(request.user),
            "offer": offer_cubes(visible_cubes(request.user), request.GET.get("q", "")),
            "regions": sources.visible_regions(request.user).defer("geojson"),
            "conversations": recent.select_related("data_set", "cube"),
            "notices": Notice.objects.filter(owner=request.user).order_by("-created_at")[:20],
            "limits": sources.LIMITS,
        },
    )


@takes_files(sources.MAX_USER_MIB)
@_action("home")
def upload(request: Any) -> HttpResponse:
    given = forms.valid(
        forms.DataSetUploadSerializer, {**request.POST.dict(), "files": request.FILES.getlist("files")}
    )
    files, corrections = given.pop("files"), given.pop("corrections", None)
    data_set = sources.add_files(DataSet(owner=request.user, **given), files, corrections, lenient=True)
    if any(file["fault"] or any(shown.get("questions") for shown in file["read"]) for file in data_set.files):
        return redirect("analyst:reading", data_set.pk)
    return redirect("analyst:conversation", services.start(request.user, data_set=data_set).pk)


@takes_files(sources.MAX_USER_MIB)
@_action("home")
def change_data_set(request: Any, pk: UUID) -> HttpResponse | None:
    data_set = _own(request, DataSet, pk)
    if "delete" in request.POST:
        sources.delete_data_set(data_set)
    elif "shared" in request.POST:
        DataSet.objects.filter(pk=pk).update(shared=request.POST["shared"] == "yes")
    else:
        sources.add_files(data_set, request.FILES.getlist("files"), lenient=True)
        messages.success(request, "The files were added.")
        return redirect("analyst:reading", pk)
    return None


@analysts
def reading(request: Any, pk: UUID) -> HttpResponse:
    from benchmark.readers.tabular.roles import SERIES, VARIABLES

    data_set = get_object_or_404(sources.visible_data_sets(request.user), pk=pk)
    shown = {
        "data_set": data_set,
        "files": sources.readings(data_set),
        "roles": [*VARIABLES, *SERIES, "ignore"],
    }
    return render(request, "analyst/reading.html", shown)


@_action("reading")
def correct(request: Any, pk: UUID) -> None:
    data_set, name = _own(request, DataSet, pk), request.POST.get("file", "")
    if not (file := next((own for own in sources.readings(data_set) if own["name"] == name), None)):
        raise Refusal("Choose a file of this data set.")
    sources.correct(
        data_set, name, Corrections() if "reset" in request.POST else forms.corrections_of(request.POST, file)
    )
    messages.success(request, f"{name} was read again.")


@takes_files(sources.MAX_OUTLINE_MIB)
@_action("home")
def add_region(request: Any) -> None:
    given = forms.valid(
        forms.NewRegionSerializer, {k: v for k, v in request.POST.items() if v} | request.FILES.dict()
    )
    messages.success(request, f"Questions can now name {sources.add_region(request.user, **given).names[0]}.")


@_action("home")
def start(request: Any) -> HttpResponse:
    return redirect(
        "analyst:conversation", services.start(request.user, **forms.source_of(request.user, request.POST)).pk
    )


@_action("home")
def remove(request: Any, kind: str, pk: UUID) -> HttpResponse | None:
    if kind not in _REMOVABLE:
        raise Http404
    item = _own(request, _REMOVABLE[kind], pk)
    item.delete()
    return redirect("analyst:conversation", item.conversation_id) if kind in ("watch", "report") else None


def _short_record_examples(own: Conversation) -> list[str]:
    """A cube of under a year can answer none of the usual examples, which are about climate."""
    from agentrun.analyst.language.phrases import NAMES

    if not own.cube:
        return []
    try:
        data = sources.data_of(own)
    except Refusal:  # Asking gives the reason.
        return []
    if not data.is_under_a_year:
        return []
    return [f"What was the average {NAMES[variable][0]}?" for variable in data.variables]


@analysts
def conversation(request: Any, pk: UUID) -> HttpResponse:
    own = _own(request, Conversation, pk)
    turns = [_shown(number, turn.question, turn.reply) for number, turn in enumerate(own.turns.all(), 1)]
    stuck = not turns or turns[-1]["reply"]["status"] == "refused"
    averages = _short_record_examples(own) if stuck else []
    options = averages or (turns[-1]["reply"]["options"] if turns else _EXAMPLES)
    notices = Notice.objects.filter(conversation=own).order_by("-created_at")[:5]
    return render(
        request,
        "analyst/conversation.html",
        {
            "conversation": own,
            "turns": turns,
            "options": options,
            "short": bool(averages),
            "notices": notices,
        },
    )


@_action("conversation")
def ask(request: Any, pk: UUID) -> HttpResponse:
    own = _own(request, Conversation, pk)
    services.ask(own, request.POST.get("question", ""))
    return redirect(f"{redirect('analyst:conversation', pk).url}#turn-{own.turns.count()}")


@_action("conversation")
def add_watch(request: Any, pk: UUID) -> None:
    services.add_watch(_own(request, Conversation, pk), **forms.valid(forms.WatchSerializer, request.POST))


@_action("conversation")
def make_report(request: Any, pk: UUID) -> HttpResponse:
    made = services.make_report(
        _own(request, Conversation, pk), **forms.valid(forms.AnalystReportSerializer, request.POST)
    )
    return redirect("analyst:report", made.pk)


@_action("report")
def run_report(request: Any, pk: UUID) -> None:
    services.run_report(_own(request, Report, pk))


@analysts
def report(request: Any, pk: UUID) -> HttpResponse:
    own = _own(request, Report, pk)
    shown = {
        "report": own,
        "turns": [_shown(n, s["question"], s["reply"]) for n, s in enumerate(own.sections, 1)],
    }
    if "download" not in request.GET:
        return render(request, "analyst/report.html", shown)
    styles = "".join(
        Path(str(finders.find(f"css/{name}.css"))).read_text("utf-8") for name in ("wrb", "analyst")
    )
    response = render(request, "analyst/report_file.html", shown | {"styles": styles})
    response["Content-Disposition"] = f'attachment; filename="report-{own.ran_at:%Y-%m-%d}.html"'
    return response
