from datetime import datetime

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.tracks.nowcast import gauges, timing
from benchmark.tracks.nowcast.convection import HourlyRain, Lightning, SevereReports, StrongEcho
from benchmark.tracks.nowcast.rain import NeighbourhoodRain, PointRain
from benchmark.tracks.nowcast.storm_tracks import StormTracks
from benchmark.tracks.nowcast.warnings import WarningCandidates

__all__ = ["CONTRACTS", "decision_times"]

CONTRACTS = [
    PointRain(),
    NeighbourhoodRain(),
    HourlyRain(),
    StrongEcho(),
    Lightning(),
    SevereReports(),
    StormTracks(),
    WarningCandidates(),
    gauges.GaugeRain(),
]


def decision_times(cube: Cube, protocol: Protocol) -> list[datetime]:
    hours = gauges.decision_times(cube) if protocol.format in gauges.GaugeRain.protocols else []
    return timing.decision_times(cube, protocol) or hours
