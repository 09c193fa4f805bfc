"""Answers for any page that shows `benchmark.displays`. The caller checks access and makes the viewing."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from benchmark.contracts.snapshot import NoSuchObject
from benchmark.displays import composite, fields, tabs
from benchmark.displays.viewing import Viewing
from benchmark.evidence.maps import frame_response


def layer_response(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    """For every URL that `composite.compose` made: a picture, exact values or marks."""
    try:
        if "marks" in request.GET:
            return JsonResponse({"marks": composite.marks_at(viewing, request.GET)})
        return frame_response(request, *fields.frame_values(viewing, request.GET))
    except NoSuchObject:
        raise Http404("There is no such frame.") from None


def tab_response(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    """The tab strip with the display that `tab` names, or else the first that has something to show."""
    titles = tabs.tabs_of(viewing)
    name = request.GET.get("tab", "")
    name = name if name in titles else next(iter(titles), "")
    context = tabs.TABS[name][1](viewing, request.GET) if name else {}
    context |= {"tabs": titles, "tab": name, "simulated": viewing.simulated}
    return HttpResponse(render_to_string("evidence/tabs.html", context))
