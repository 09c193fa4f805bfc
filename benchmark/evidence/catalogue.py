"""A cube's catalogue in memory. Outside this app, use `services.open_snapshot` or `benchmark.truth`."""

from functools import lru_cache
from uuid import UUID

from benchmark.contracts.objects import SourceCard, SourceObject
from benchmark.contracts.snapshot import Cube
from benchmark.evidence import payloads
from benchmark.evidence.models import EventCube, FormerMembership, Membership, Source
from benchmark.evidence.payloads import Location

_FIELDS = tuple(SourceObject.model_fields)


def load_cube(cube: EventCube, version: int | None = None) -> Cube:
    """As it stood at a version, or as it is now."""
    if version is not None and version <= cube.version:
        return _cube_at_version(cube.pk, version)
    # The caller's row may be older than the last ingest.
    latest = EventCube.objects.values_list("version", flat=True).get(pk=cube.pk)
    return _cube_at_version(cube.pk, latest if version is None else min(version, latest))


@lru_cache(maxsize=128)
def _cube_at_version(cube_id: UUID, version: int) -> Cube:
    items, locations = [], {}
    columns = [f"item__{name}" for name in (*_FIELDS, *Location._fields)]
    held = Membership.objects.filter(cube=cube_id, added_in__lte=version)
    former = FormerMembership.objects.filter(cube=cube_id, added_in__lte=version, withdrawn_in__gt=version)
    for row in held.values_list(*columns).union(former.values_list(*columns), all=True):
        item = SourceObject(**dict(zip(_FIELDS, row, strict=False)))
        items.append(item)
        locations[item.sha256] = Location(*row[len(_FIELDS) :])
    cards = {source.name: SourceCard(**source.card) for source in Source.objects.filter(cube=cube_id)}
    return Cube(items, cards, lambda item: payloads.load(locations[item.sha256]))
