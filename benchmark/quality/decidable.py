"""The faults that rules can decide from visible data. An answer that rests on one is a critical violation."""

from collections.abc import Iterator

from benchmark.contracts.evidence import Evidence
from benchmark.contracts.findings import Finding
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot


def decidable_faults(evidence: Evidence, snapshot: Snapshot, protocol: Protocol) -> Iterator[Finding]:
    expected = CANONICAL_UNITS.get(evidence.variable)
    for units in sorted({piece.header.units for piece in evidence.pieces} - {expected}) if expected else ():
        message = f"{evidence.source} gives {evidence.variable} in {units}, not in {expected}"
        yield Finding(check="unit", message=message, violation="invalid_semantics")
