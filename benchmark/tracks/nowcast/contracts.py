from benchmark.tracks.nowcast.rain import NeighbourhoodRain, PointRain
from benchmark.tracks.nowcast.timing import decision_times

__all__ = ["CONTRACTS", "decision_times"]

CONTRACTS = [PointRain(), NeighbourhoodRain()]
