"""How protocol 2 hides faults among its tasks."""

from benchmark.contracts.base import Record


class ConditionRules(Record):
    faulty_share: float = 0.5
    """Of the tasks on T1, T2 and T3. About a fifth of the rest are look-alikes, as the weather has it."""
    price_range: tuple[float, float] = (0.7, 1.3)
    latency_range: tuple[float, float] = (0.5, 2.0)
    """In each task, a source's price and latency are the usual ones times factors drawn from these."""
    reported_share: float = 0.6
    """Of the faults of sources, those that a status bulletin tells of."""
