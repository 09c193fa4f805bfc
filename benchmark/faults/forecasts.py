"""Errors of models. They change values only, so no header or listing shows them."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from benchmark.contracts.evidence import Piece
from benchmark.faults.kind import Change, Target, as_precise_as, biased, kind_of
from benchmark.faults.twin import Edit
from benchmark.quality.edits import Numbers, values_of, with_values


def on_runs(target: Target, pieces: Sequence[Piece], change: Callable[[Numbers, Any], Numbers]) -> Edit:
    def transform(payload: Any) -> Any:
        values = values_of(payload)
        return with_values(payload, as_precise_as(change(values, payload), values))

    return target.rewrite([piece for piece in pieces if piece.header.part != "spread"], transform)


def _mean_over(table: Any, others: list[str]) -> Numbers:
    return np.asarray(table.groupby(others, sort=False)["value"].transform("mean").to_numpy(float))


def _each_field(values: Numbers, change: Callable[[Numbers], Numbers]) -> Numbers:
    fields = np.nan_to_num(values, nan=float(np.nanmean(values))).reshape(-1, *values.shape[-2:])
    changed = np.stack([change(np.ascontiguousarray(field, np.float32)) for field in fields])
    return np.where(np.isnan(values), np.nan, changed.reshape(values.shape))


def regime_bias(target: Target) -> Change:
    """The weather of the last four days suits the model badly: up to 6 K, or a factor of 3 in rain."""
    if not target.is_forecast:
        return None
    size = 6 * target.severity * target.sign()
    edit = on_runs(target, target.within(days=4), lambda values, _: biased(values, target.variable, size))
    return edit, f"a bias of size {size:+.1f} in the runs of four days"


def coarse_resolution(target: Target) -> Change:
    """For five days the model has run on a coarser grid, which smooths away peaks and local climates."""
    if not target.is_forecast:
        return None

    def smooth(values: Numbers, payload: Any) -> Numbers:
        if target.form == "grid":
            sigma = max(0.12 * target.severity * min(values.shape[-2:]), 0.5)
            return _each_field(values, lambda field: cv2.GaussianBlur(field, (0, 0), sigma))
        blurred = values + 0.7 * target.severity * (_mean_over(payload, ["member", "valid_time"]) - values)
        terrain = target.draws(payload["station"].tolist()) - 0.5
        return biased(blurred, target.variable, target.severity * (4 * terrain + np.sign(terrain)))

    return on_runs(target, target.within(days=5), smooth), "the runs of five days are smoothed in space"


def collapsed_ensemble(target: Target) -> Change:
    """For five days the members have huddled round one of their number."""
    if not target.is_forecast:
        return None
    newest: Any = target.newest.payload
    if (newest["member"].nunique() if target.form == "table" else newest.sizes.get("member", 1)) < 2:
        return None
    kept = (1 - target.severity) ** 2

    def huddle(values: Numbers, payload: Any) -> Numbers:
        if target.form == "table":
            grouped = payload.groupby(["station", "valid_time"], sort=False)["value"]
            centre = grouped.transform("first").to_numpy(float)
        else:
            centre = values[:1] if "member" in payload.dims else values
        return np.asarray(centre + kept * (values - centre))

    return on_runs(target, target.within(days=5), huddle), f"{kept:.0%} of the spread is left"


def model_upgrade(target: Target) -> Change:
    """Six days ago the model changed unannounced, and its biases at each place with it."""
    if not target.is_forecast:
        return None
    size = 4 * target.severity * target.sign()

    def upgrade(values: Numbers, payload: Any) -> Numbers:
        local = 0.5 + target.draws(payload["station"].tolist()) if target.form == "table" else 1
        return biased(values, target.variable, size * local)

    return on_runs(target, target.within(days=6), upgrade), f"new biases of size {size:+.1f} for six days"


def true_disagreement(target: Target) -> Change:
    """The newest run of a sound model takes another course, which departs further with the lead."""
    if not target.is_forecast:
        return None
    angle, issued = target.rng().uniform(0, 2 * np.pi), np.datetime64(target.cycles[-1].replace(tzinfo=None))

    def depart(values: Numbers, payload: Any) -> Numbers:
        if target.form == "table":
            days = (payload["valid_time"].to_numpy() - issued) / np.timedelta64(24, "h")
            return biased(
                values, target.variable, 4 * target.severity * target.sign() * np.sqrt(days.clip(0, 3))
            )
        cells = 0.25 * target.severity * min(values.shape[-2:])
        shift = np.array([[1, 0, cells * np.sin(angle)], [0, 1, cells * np.cos(angle)]])
        size = values.shape[-1], values.shape[-2]
        return _each_field(
            values, lambda field: cv2.warpAffine(field, shift, size, borderMode=cv2.BORDER_REFLECT)
        )

    return on_runs(target, target.last(1), depart), "the newest run takes another course"


KINDS = [
    kind_of("forecast", change)
    for change in (regime_bias, coarse_resolution, collapsed_ensemble, model_upgrade, true_disagreement)
]
