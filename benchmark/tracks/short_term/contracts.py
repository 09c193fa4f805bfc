from benchmark.tracks.short_term import distributions
from benchmark.tracks.short_term.hazards import HazardOutlook
from benchmark.tracks.short_term.posing import decision_times

__all__ = ["CONTRACTS", "decision_times"]

CONTRACTS = [
    HazardOutlook(),
    distributions.Temperature(),
    distributions.Precipitation(),
    distributions.Wind(),
    distributions.GridDistribution(),
    distributions.ModelWeights(),
    distributions.Scenarios(),
]
