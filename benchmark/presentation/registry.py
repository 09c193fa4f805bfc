"""Which presentation a task has, and the table that puts its answers beside the truth."""

from collections.abc import Mapping

from benchmark.contracts.claims import Claim
from benchmark.contracts.task import Task
from benchmark.presentation.base import Column, Presentation, Table
from benchmark.presentation.decisions import DecisionPresentation
from benchmark.presentation.distributions import DistributionPresentation, GaugePresentation
from benchmark.presentation.grids import GridPresentation
from benchmark.presentation.lookups import LookupPresentation
from benchmark.presentation.messages import MessagePresentation
from benchmark.presentation.threats import ThreatPresentation

_BY_CONTRACT_OR_TRACK: dict[str, type[Presentation]] = {
    "warning-candidates": ThreatPresentation,
    "hazard-outlook": ThreatPresentation,
    "gauge-rain": GaugePresentation,
    "T0": LookupPresentation,
    "T1": GridPresentation,
    "T2": DistributionPresentation,
    "T3": DecisionPresentation,
    "T4": MessagePresentation,
}


def presentation_of(
    task: Task, claims: Mapping[str, Claim] = {}, *, hide_dates: bool = False
) -> Presentation:
    kind = _BY_CONTRACT_OR_TRACK.get(task.contract) or _BY_CONTRACT_OR_TRACK[task.track]
    return kind(task, claims, hide_dates=hide_dates)


def side_by_side(presentation: Presentation, columns: Mapping[str, Column]) -> Table:
    """The task's rows, with what it gives of each, and then these columns."""
    everything = {presentation.row_heading: presentation.rows(), **presentation.givens(), **columns}
    return Table("", list(everything), list(zip(*everything.values(), strict=True)))
