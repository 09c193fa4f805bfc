"""What stands before a request that plays an episode: its turn, and other apps' objections."""

from collections.abc import Mapping
from functools import cache, wraps
from types import ModuleType
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import Throttled
from rest_framework.parsers import BaseParser, JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from agentrun.api.idempotency import Handler
from agentrun.runs.models import Run
from wrb_web.discovery import app_modules
from wrb_web.turns import Crowded, Turns

_turns = Turns(settings.WRB_CALLS_AT_ONCE)


def in_turn(handler: Handler) -> Handler:
    """Runs a view's method in its user's turn. Put it outermost, so that no transaction is open meanwhile."""

    @wraps(handler)
    def waiting(view: Any, request: Request, **path: Any) -> Response:
        try:
            with _turns.taken_by(request.user.pk):
                return handler(view, request, **path)
        except Crowded as crowded:
            raise Throttled(wait=2, detail=f"{crowded} Send fewer at once.") from None

    return waiting


@cache
def _checking_modules() -> list[ModuleType]:
    return list(app_modules("play_checks"))


def check_playable(run: Run) -> None:
    """Raises `Refusal` if an app's `check(run)`, in its play_checks.py, bars an active run from being played."""
    for module in _checking_modules() if run.active else ():
        module.check(run)


class LargeJsonParser(BaseParser):
    """Reads JSON from the stream. For `JSONParser` itself, Django's usual limit on a body would apply."""

    media_type = JSONParser.media_type

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return JSONParser().parse(stream, media_type, parser_context)
