"""What any app's view needs to serve a map's frames."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from numpy.typing import NDArray

from benchmark.displays import frames
from benchmark.displays.colours import ColourScale

FRAME_SECONDS = 3600


def frame_response(request: HttpRequest, values: NDArray[Any], scale: ColourScale) -> HttpResponse:
    """Answers a frame's URL from `(y, x)` values. The browser keeps it, so the URL must fix the content."""
    body, content_type = frames.answer(values, scale, request.GET)
    response = HttpResponse(body, content_type=content_type)
    patch_cache_control(response, private=True, max_age=FRAME_SECONDS, immutable=True)
    return response
