"""The stored versions of the protocol."""

from benchmark.contracts.base import canonical_json
from benchmark.contracts.protocol import Protocol, protocol_numbered
from benchmark.tasks.models import ProtocolVersion


def _stored_form(protocol: Protocol, note: str) -> dict[str, str]:
    return {
        "document": canonical_json(protocol.model_dump(mode="json")),
        "sha256": protocol.sha256,
        "note": note,
    }


def current_protocol(format_number: int = 1) -> ProtocolVersion:
    """The newest stored version of protocol 1, or of protocol 2."""
    newest = next((v for v in ProtocolVersion.objects.all() if v.rules.format == format_number), None)
    if newest:
        return newest
    if format_number == 1:
        return ProtocolVersion.objects.get_or_create(
            number=1, defaults=_stored_form(Protocol(), "The defaults.")
        )[0]
    return stored_protocol(protocol_numbered(format_number))


def stored_protocol(protocol: Protocol) -> ProtocolVersion:
    """The version with exactly these rules, added if there is none."""
    current_protocol()
    while not (found := ProtocolVersion.objects.filter(sha256=protocol.sha256).last()):
        form = _stored_form(protocol, f"The defaults of protocol {protocol.format}.")
        ProtocolVersion.objects.get_or_create(number=_next_number(), defaults=form)
    return found


def add_protocol(protocol: Protocol, note: str) -> ProtocolVersion:
    """Makes these the rules under which new tasks of their format are built."""
    current = current_protocol(protocol.format)
    if current.sha256 == protocol.sha256:
        return current
    return ProtocolVersion.objects.create(number=_next_number(), **_stored_form(protocol, note))


def _next_number() -> int:
    return ProtocolVersion.objects.all()[0].number + 1
