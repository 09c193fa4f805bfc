"""Simulated weather as a `Cube` in memory, for tests that need no database. Never change a payload."""

from dataclasses import replace
from functools import cache

from benchmark.contracts.objects import SourceObject
from benchmark.contracts.snapshot import Cube
from benchmark.evidence.availability import Rule
from benchmark.evidence.encoding import canonical_rows, checksum, rows_checksum
from benchmark.readers import tables
from benchmark.readers.reading import Reading
from benchmark.simulator.events import observe
from benchmark.simulator.plans import plan_event, plan_stream
from benchmark.simulator.weather import Weather


def event_plan(hazard="severe_convection", severity="severe", seed=1):
    plan = next(plan for number in range(1, 8) if (plan := plan_event(seed, number)).hazard == hazard)
    return replace(plan, severity=severity)


@cache
def simulated_event(hazard="severe_convection", severity="severe", seed=1):
    """`severity` is severe, near_miss or null."""
    return cube_of(event_plan(hazard, severity, seed))


@cache
def simulated_stream(days, seed=1):
    return cube_of(plan_stream(seed, days))


def cube_of(plan):
    """Holds the same objects as an ingest of the plan's files, but for the padding of facility counts."""
    objects, payloads, cards = [], {}, {}
    for reading in observe(Weather(plan), range(plan.days)):
        card = cards.setdefault(reading.provenance.card.name, reading.provenance.card)
        for header, payload, sha256, stamp in _pieces(reading):
            time, basis = Rule().availability(header, card, reading.provenance, stamp)
            about = {"available_time": time, "basis": basis, "retrieved_at": time, "sha256": sha256}
            objects.append(SourceObject(**header.__dict__, **about))
            payloads[sha256] = payload
    return Cube(objects, cards, lambda item: payloads[item.sha256])


def _pieces(reading):
    if isinstance(reading, Reading):
        yield reading.header, reading.payload, checksum(reading.payload), reading.available_time
        return
    for _, rows in tables.normalised(reading.rows).groupby("variable"):
        table, ranges = tables.cut(rows, reading.provenance.card.name)
        canonical = canonical_rows(table)
        for piece in ranges:
            span = slice(piece.start, piece.stop)
            payload = table.iloc[span].reset_index(drop=True)
            yield piece.header, payload, rows_checksum(table, canonical[span]), piece.available_time
