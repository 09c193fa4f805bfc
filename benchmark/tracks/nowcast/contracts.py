from benchmark.tracks.nowcast.convection import HourlyRain, Lightning, SevereReports, StrongEcho
from benchmark.tracks.nowcast.rain import NeighbourhoodRain, PointRain
from benchmark.tracks.nowcast.storm_tracks import StormTracks
from benchmark.tracks.nowcast.timing import decision_times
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
]
