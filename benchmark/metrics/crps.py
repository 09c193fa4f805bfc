"""The continuous ranked probability score, one value a case. Pool the values with `MeanSums.of`.

A case without truth is NaN. A case with truth and no forecast is refused.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from benchmark.contracts.errors import Refusal
from benchmark.metrics.inputs import Floats, as_floats, in_precision_of, paired, refuse_cells, refuse_gaps

__all__ = [
    "crps_ensemble",
    "crps_from_brier",
    "crps_from_exceedance",
    "crps_gaussian",
    "crps_of_sample",
    "crps_weighted",
]


def crps_ensemble(members: ArrayLike, observed: ArrayLike, *, fair: bool = False) -> NDArray[np.float64]:
    """mean|x - y| - sum|x - x'| / (2 m^2), over the m members on the last axis that are not NaN.

    The fair estimator divides by 2 m (m - 1) instead, and is NaN for a single member.
    """
    from benchmark.metrics.crps_kernel import sorted_crps

    ensemble, truth = as_floats(members), as_floats(observed)
    if ensemble.shape[:-1] != truth.shape or ensemble.ndim == 0 or ensemble.shape[-1] == 0:
        raise Refusal(
            f"Members of shape {ensemble.shape} do not fit observations of shape {truth.shape}: "
            "they need the same shape, and then one last axis of members."
        )
    refuse_cells(np.isinf(ensemble), "A member is infinite")
    ordered = np.sort(ensemble, axis=-1)  # NaN sorts last
    refuse_gaps(ordered[..., 0], truth)
    return sorted_crps(ordered.reshape(-1, ordered.shape[-1]), truth.ravel(), fair).reshape(truth.shape)


def crps_weighted(ordered: Floats, shares: Floats, observed: Floats) -> NDArray[np.float64]:
    """`crps_ensemble` for members with weights, which scores T2's answers.

    On the last axis the members rise and their shares sum to one. A member with no share may have any finite value.
    """
    errors = ordered - observed[..., None]
    spread = errors * (2 * np.cumsum(shares, axis=-1) - shares - 1)
    return np.asarray((shares * (np.abs(errors) - spread)).sum(axis=-1))


def crps_of_sample(ordered: Floats, observed: Floats) -> NDArray[np.float64]:
    """`crps_ensemble` for one sorted sample against many outcomes, from its running sums. It scores T2's floor."""
    size, sums = ordered.size, np.concatenate([[0.0], np.cumsum(ordered)])
    below = np.searchsorted(ordered, observed)
    distance = (observed * (2 * below - size) + sums[-1] - 2 * sums[below]) / size
    return np.asarray(distance - ordered @ (2 * np.arange(size) - size + 1) / size**2)


def crps_gaussian(mean: ArrayLike, standard_deviation: ArrayLike, observed: ArrayLike) -> NDArray[np.float64]:
    """The closed form for a normal distribution. With no spread it is the absolute error."""
    centre, spread, truth = np.broadcast_arrays(*map(as_floats, (mean, standard_deviation, observed)))
    refuse_gaps(centre + spread, truth)
    refuse_cells(spread < 0, "The standard deviation is negative")
    error = truth.astype(np.float64) - centre
    z = error / np.where(spread > 0, spread, 1)
    score = error * (2 * ndtr(z) - 1) + spread * (
        np.sqrt(2 / np.pi) * np.exp(-z * z / 2) - 1 / np.sqrt(np.pi)
    )
    return np.where(spread > 0, score, np.abs(error))


def crps_from_brier(thresholds: Sequence[float], squared_errors: ArrayLike) -> NDArray[np.float64]:
    """The integral of the Brier score over rising thresholds (the first axis), from 0. It scores T1's rain."""
    widths = np.diff(np.asarray(thresholds, dtype=np.float64), prepend=0)
    if widths.size == 0 or not (widths > 0).all():
        raise Refusal(f"Thresholds must be positive and rising, not {list(thresholds)}.")
    return np.asarray(np.moveaxis(np.asarray(squared_errors, np.float64), 0, -1) @ widths)


def crps_from_exceedance(
    probabilities: ArrayLike, thresholds: Sequence[float], observed: ArrayLike
) -> NDArray[np.float64]:
    """The CRPS of a non-negative quantity forecast as P(value >= t) at a few thresholds (first axis).

    It is sum_k (t_k - t_(k-1)) (p_k - [y >= t_k])^2 with t_0 = 0, in the thresholds' unit: exactly the CRPS
    after forecast and truth are both rounded down to the nearest of 0, t_1 ... t_K. Nothing is assumed between
    or above the thresholds, so the score is proper and a perfect answer gets 0. It is comparable only between
    forecasts that use the same thresholds.
    """
    exceedance, truth = as_floats(probabilities), as_floats(observed)
    if exceedance.shape[:1] != (len(thresholds),):
        raise Refusal(
            f"Probabilities of shape {exceedance.shape} need a first axis of {len(thresholds)} thresholds."
        )
    missing, squared_errors = np.isnan(truth), []
    for layer, threshold in zip(exceedance, thresholds, strict=True):
        refuse_gaps(*paired(layer, truth))
        refuse_cells(((layer < 0) | (layer > 1)) & ~missing, "The probability is outside 0 to 1")
        squared_errors.append(np.square(layer - (truth >= in_precision_of(truth, threshold))))
    return np.where(missing, np.nan, crps_from_brier(thresholds, squared_errors))
