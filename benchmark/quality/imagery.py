"""Indicators of what instruments do to radar and satellite pictures."""

import cv2
import numpy as np

from benchmark.contracts.evidence import Evidence
from benchmark.quality import polar
from benchmark.quality.edits import Numbers
from benchmark.quality.problems import Correction, Report
from benchmark.tracks.nowcast.radar import as_rate

_FRAMES = 4
_DRIZZLE, _WET, _HEAVY, _CLUTTER_RATE, _SPIKE_RATE = 0.02, 0.3, 3.0, 4.0, 20.0
_SHADOW_EDGE, _STRIPE_KELVIN = 0.65, 3.0
_FIRST_GATE = 20
_WIDEST_SHADOW, _USUAL_SHADOW = 70, 45
_STEADY, _SMALLEST_PATCH, _MOST_PATCHES = 0.1, 3, 200


def check_radar(evidence: Evidence, report: Report) -> None:
    shape = evidence.newest.grid.shape
    by_time = {piece.header.valid_time: piece for piece in evidence.pieces if piece.grid.shape == shape}
    frames = np.stack([as_rate(piece) for piece in list(by_time.values())[-_FRAMES:]]).clip(0, 1e4)
    rays = polar.to_rays(frames.mean(axis=0))
    _shadow(rays, report)
    _attenuation(polar.to_rays(frames[-1]), report)
    _spikes(np.nan_to_num(frames[-1]), report)
    if len(frames) >= 3:
        _clutter(np.nan_to_num(frames), report)


def _shadow(rays: Numbers, report: Report) -> None:
    """A shadow's edge is a step in the rain that keeps to one azimuth, as no storm's edge does."""
    logs = np.log(rays + _DRIZZLE)
    far_before, before, after, far_after = (np.roll(logs, turn, axis=0) for turn in (3, 1, -1, -3))
    wet = (np.maximum(before, after) > np.log(_WET)) & (np.arange(rays.shape[1]) >= _FIRST_GATE)
    # The flank of a storm slopes on either side too.
    slope = np.maximum(np.abs(before - far_before), np.abs(far_after - after))
    steps = np.where(wet & (np.abs(after - before) > np.maximum(slope, 0.4)), np.sign(after - before), 0)
    # The share of a ray's wet gates that step the same way. The constant keeps a few from making an edge.
    edges = steps.sum(axis=1) / (wet.sum(axis=1) + 0.08 * rays.shape[1])
    strongest = int(np.abs(edges).argmax())
    report.indicators["shadow_edge"] = size = float(abs(edges[strongest]))
    if size < _SHADOW_EDGE:
        return
    inward = 1 if edges[strongest] < 0 else -1
    widths = np.arange(8, _WIDEST_SHADOW)
    opposite = inward * edges[(strongest + inward * widths) % 360]
    width = int(widths[opposite.argmax()]) if opposite.max() > 0.7 * _SHADOW_EDGE else _USUAL_SHADOW
    start, end = sorted((strongest - inward, strongest + inward * (width + 1)))
    mend = Correction(action="mask_sector", azimuths=(start % 360, end % 360))
    report.suspect("shadow", f"the rain is shaded from {start % 360} to {end % 360} degrees", mend)


def _attenuation(rays: Numbers, report: Report) -> None:
    """The skewness of the steps along the rays: attenuated rain starts abruptly and then fades."""
    rays = np.nan_to_num(rays)
    steps = np.diff(np.log(rays + _WET), axis=1)[np.maximum(rays[:, 1:], rays[:, :-1]) > _HEAVY]
    if steps.size >= 100 and steps.any():
        report.indicators["attenuation"] = float((steps**3).mean() / (steps**2).mean() ** 1.5)


def _spikes(frame: Numbers, report: Report) -> None:
    around = cv2.medianBlur(np.ascontiguousarray(frame, np.float32), 3)
    spikes = np.count_nonzero((frame >= _SPIKE_RATE) & (frame > 20 * around))
    report.indicators["spike_share"] = spikes / (int((frame >= _SPIKE_RATE).sum()) or 1)


def _clutter(frames: Numbers, report: Report) -> None:
    """Heavy echo that neither moves nor changes."""
    low, high = frames.min(axis=0), frames.max(axis=0)
    steady = ((low >= _CLUTTER_RATE) & (high <= low * (1 + _STEADY))).astype(np.uint8)
    _, _, stats, _ = cv2.connectedComponentsWithStats(steady)
    patches = []
    for left, top, width, height, area in stats[1:][stats[1:, 4] >= _SMALLEST_PATCH].tolist():
        # In widespread rain some cells are steady by chance, but not most of the echo around them.
        around = low[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        if area >= 0.5 * np.count_nonzero(around >= _CLUTTER_RATE):
            patches.append((area, (max(top - 1, 0), max(left - 1, 0), top + height, left + width)))
    cells = sum(area for area, _ in patches)
    report.indicators["stationary_share"] = cells / (int((frames[-1] >= _CLUTTER_RATE).sum()) or 1)
    if len(patches) >= 2:
        boxes = tuple(box for _, box in sorted(patches, reverse=True)[:_MOST_PATCHES])
        mend = Correction(action="mask_cells", boxes=boxes)
        report.suspect("clutter", f"{len(patches)} patches of heavy echo stand still", mend)


def check_satellite(evidence: Evidence, report: Report) -> None:
    """A stripe is a line that differs, over most of its length, from both its neighbours."""
    values = evidence.newest.grid.to_numpy()
    if len(values) < 3:
        return
    up, down = (
        np.median(np.nan_to_num(values[1:-1] - beside), axis=1) for beside in (values[:-2], values[2:])
    )
    depth = np.where(up * down > 0, np.minimum(np.abs(up), np.abs(down)), 0)
    report.indicators["stripe_kelvin"] = float(depth.max())
    if lines := (np.flatnonzero(depth > _STRIPE_KELVIN) + 1).tolist():
        boxes = tuple((line, 0, line, values.shape[1] - 1) for line in lines[:_MOST_PATCHES])
        mend = Correction(action="mask_cells", boxes=boxes)
        report.suspect("stripes", f"{len(lines)} lines stand out from their neighbours", mend)
