"""Applies the labelling rules to a case once, and keeps the result as labels."""

import uuid
from datetime import datetime
from typing import Any

from django.db import transaction

from benchmark.contracts.base import iso
from benchmark.evidence.models import EventCube
from benchmark.labels.models import Label, Tier
from benchmark.labels.rules import VERSION
from benchmark.labels.rules.facts import documented_facts
from benchmark.labels.rules.natural_faults import natural_faults
from benchmark.labels.rules.places import region_of
from benchmark.labels.rules.situation import outcome_tags, situation
from benchmark.labels.services import add_label, standing_labels
from benchmark.tasks.footprints import footprint_of
from benchmark.tasks.models import ProtocolVersion
from benchmark.truth import open_cube

CASE, AUTHOR = "case", "case-rules"


def case_id(cube_id: uuid.UUID, cube_version: int, protocol: int, time: datetime) -> uuid.UUID:
    return uuid.uuid5(cube_id, f"{cube_version}/{protocol}/{iso(time)}")


def case_labels(cube: EventCube, time: datetime, protocol: ProtocolVersion) -> dict[str, Any]:
    """The standing value of each label of the cube, at the version that its row names. This is truth."""
    subject = case_id(cube.pk, cube.version, protocol.number, time)
    if not Label.objects.filter(subject_id=subject, author=AUTHOR, version=VERSION).exists():
        _label(subject, cube, time, protocol)
    return {name: label.value for name, label in standing_labels(CASE, [subject])[subject].items()}


def _label(subject: uuid.UUID, cube: EventCube, time: datetime, protocol: ProtocolVersion) -> None:
    catalogue, footprint = open_cube(cube, cube.version), footprint_of(cube)
    truth, seen = catalogue.truth(), situation(catalogue.at(time), protocol.rules)
    values: dict[str, Any] = {
        "regime": seen.regime,
        "threat": seen.threat.name.lower(),
        "region": region_of(footprint.bounds if footprint else None),
        "model_versions": seen.model_versions,
        "tags": outcome_tags(seen, truth, time, protocol.rules),
        "natural_faults": natural_faults(truth, time),
        "facts": documented_facts(truth, time, seen.until),
    }
    basis = {"cube": str(cube.pk), "cube_version": cube.version, "from": iso(time), "until": iso(seen.until)}
    with transaction.atomic():
        for name, value in values.items():
            tier, provenance = Tier.OBJECTIVE, basis
            if name == "facts":
                sources = sorted({fact["source"] for fact in value})
                tier, provenance = Tier.DOCUMENTARY, basis | {"sources": sources}
            add_label(
                CASE, subject, name, value, tier=tier, author=AUTHOR, version=VERSION, provenance=provenance
            )
