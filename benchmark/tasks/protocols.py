"""The stored versions of the protocol."""

from benchmark.contracts.base import canonical_json
from benchmark.contracts.protocol import Protocol
from benchmark.tasks.models import ProtocolVersion


def _stored_form(protocol: Protocol, note: str) -> dict[str, str]:
    return {
        "document": canonical_json(protocol.model_dump(mode="json")),
        "sha256": protocol.sha256,
        "note": note,
    }


def current_protocol() -> ProtocolVersion:
    return (
        ProtocolVersion.objects.first()
        or ProtocolVersion.objects.get_or_create(
            number=1, defaults=_stored_form(Protocol(), "The defaults.")
        )[0]
    )


def add_protocol(protocol: Protocol, note: str) -> ProtocolVersion:
    current = current_protocol()
    if current.sha256 == protocol.sha256:
        return current
    return ProtocolVersion.objects.create(number=current.number + 1, **_stored_form(protocol, note))
