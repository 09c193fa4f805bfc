"""The other door. Only scorers, training, task building and an explicit debrief come through it."""

from benchmark.contracts.snapshot import Cube, Truth
from benchmark.evidence.catalogue import load_cube
from benchmark.evidence.models import EventCube


def open_truth(cube: EventCube, version: int | None = None) -> Truth:
    return load_cube(cube, version).truth()


def open_cube(cube: EventCube, version: int | None = None) -> Cube:
    """The whole catalogue, for those who need both snapshots and truth."""
    return load_cube(cube, version)
