"""`Idempotency-Key`: a request that is sent twice is carried out once."""

import json
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db import connection, transaction
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from agentrun.api.models import Receipt
from benchmark.contracts.base import derive_seed, digest
from benchmark.contracts.errors import Refusal

KEPT_FOR = timedelta(days=7)
KEY_PARAMETER = OpenApiParameter(
    "Idempotency-Key",
    str,
    "header",
    description="Up to 100 characters. A retry with the same key gets the first reply.",
)
Handler = Callable[..., Response]


def idempotent(handler: Handler) -> Handler:
    @wraps(handler)
    def once(view: Any, request: Request, **path: Any) -> Response:
        if not (key := request.headers.get("Idempotency-Key")):
            return handler(view, request, **path)
        if len(key) > 100 or not key.isprintable():
            raise Refusal("an Idempotency-Key is up to 100 printable characters")
        asked = digest(request.path, json.dumps(request.data, sort_keys=True))
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [derive_seed(request.user.pk, key)])
            if receipt := Receipt.objects.filter(user=view.user, key=key).first():
                if receipt.request != asked:
                    return Response({"detail": "This Idempotency-Key was used for another request."}, 409)
                return Response(json.loads(receipt.reply), receipt.status)
            response = handler(view, request, **path)
            reply = json.dumps(response.data, cls=JSONEncoder)
            Receipt.objects.create(
                user=view.user, key=key, request=asked, status=response.status_code, reply=reply
            )
        return response

    return once


def forget_old_receipts() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
