"""When a nowcast is asked for, and which later frames verify it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from benchmark.contracts.objects import SourceObject
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Cube
from benchmark.tracks.nowcast.radar import minutes_after, rate_frames, rate_series

TOLERANCE_MINUTES = 2.5
"""Scans do not keep to the clock, so the nearest frame within this stands for a lead."""
LONGEST_GAP_MINUTES = 20
SPIN_UP = timedelta(minutes=20)


def decision_times(cube: Cube, protocol: Protocol) -> list[datetime]:
    """Arrivals of radar frames at the protocol's spacing, once there are enough frames to show motion."""
    truth = cube.truth()
    for series in rate_series(truth):
        arrivals = sorted(
            frame.available_time for frame in rate_frames(truth, series) if frame.available_time
        )
        if not arrivals:
            continue
        spacing = timedelta(minutes=protocol.nowcast.every_minutes - TOLERANCE_MINUTES / 2)
        shortest_lead = timedelta(minutes=min(protocol.nowcast.leads_minutes))
        due = min(arrivals[0] + SPIN_UP, arrivals[-1] - shortest_lead)
        times = []
        for arrival in arrivals:
            if due <= arrival <= arrivals[-1] - shortest_lead + timedelta(minutes=TOLERANCE_MINUTES):
                times.append(arrival)
                due = arrival + spacing
        return times
    return []


def verifying_frames(
    frames: Sequence[SourceObject], origin: datetime, start: float, end: float
) -> list[SourceObject]:
    """The frame at a lead, or those of a window (start, end]. Empty where the record is too thin to judge."""
    offsets = [(minutes_after(origin, frame.valid_time), frame) for frame in frames]
    last, closing = min(offsets, key=lambda pair: abs(pair[0] - end), default=(0.0, None))
    if closing is None or abs(last - end) > TOLERANCE_MINUTES:
        return []
    if start == end:
        return [closing]
    inside = [(offset, frame) for offset, frame in offsets if start + 0.5 < offset <= last]
    steps = pairwise([start, *(offset for offset, _ in inside)])
    return [] if any(b - a > LONGEST_GAP_MINUTES for a, b in steps) else [frame for _, frame in inside]
