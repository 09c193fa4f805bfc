"""Refuses an oversized request as it arrives. Django would first spool all of it to disk, whoever sent it."""

import io
import json
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.urls import Resolver404, resolve

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]
View = TypeVar("View", bound=Callable[..., Any])
_FOR_FIELDS = 2**20


def takes_files(mebibytes: int) -> Callable[[View], View]:
    """Lets somebody who is signed in send the view a form with files of this size in all."""

    def mark(view: View) -> View:
        view.upload_mib = mebibytes  # type: ignore[attr-defined]
        return view

    return mark


def _is_known(request: ASGIRequest) -> bool:
    from django.contrib.auth import get_user

    from wrb_web.accounts.api import find_token

    store = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = store(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    try:
        return bool(find_token(secret)) if secret else get_user(request).is_authenticated
    finally:
        if not connection.in_atomic_block:
            connection.close()


async def _limit(scope: Message) -> tuple[int, str]:
    """In bytes, and in words. A view raises it for forms with `takes_files`, and for other bodies with `body_mib`."""
    usual = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    limit = usual, f"The request is larger than the limit of {usual / 2**20:g} MiB."
    headers = dict(scope["headers"])
    if int(headers.get(b"content-length", 0 if scope["method"] == "GET" else usual + 1)) <= usual:
        return limit
    try:
        view = resolve(scope["path"]).func
    except Resolver404:
        return limit
    view = getattr(view, "cls", view)
    is_form = headers.get(b"content-type", b"").lower().startswith(b"multipart/form-data")
    if not (mebibytes := getattr(view, "upload_mib" if is_form else "body_mib", 0)):
        return limit
    if not await sync_to_async(_is_known)(ASGIRequest(scope, io.BytesIO())):
        return usual, "Sign in, or send a token, to upload files."
    return (
        mebibytes * 2**20 + _FOR_FIELDS * is_form,
        f"The upload is larger than the limit of {mebibytes:,} MiB.",
    )


async def _refuse(scope: Message, send: Send, cause: str) -> None:
    as_json = scope["path"].startswith("/api/") or b"hx-request" in dict(scope["headers"])
    kind = b"application/json" if as_json else b"text/plain; charset=utf-8"
    body = (json.dumps({"detail": cause}) if as_json else cause).encode()
    headers = [(b"content-type", kind), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def with_limits(application: Application) -> Application:
    async def limited(scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":  # No route is one.
            return await send({"type": "websocket.close"})
        if scope["type"] != "http":
            return await application(scope, receive, send)
        most, cause = await _limit(scope)
        if int(dict(scope["headers"]).get(b"content-length", 0)) > most:
            return await _refuse(scope, send, cause)
        received = 0

        async def counted() -> Message:
            """A chunked body states no length. Django drops a request whose client seems to have gone."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= most:
                return message
            await _refuse(scope, send, cause)
            return {"type": "http.disconnect"}

        return await application(scope, counted, send)

    return limited
