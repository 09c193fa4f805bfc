"""The compiled loop of `crps_ensemble`. It stands apart so that scoring a task does not load the compiler."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from benchmark.metrics.inputs import Floats


@njit(cache=True, nogil=True)
def sorted_crps(ordered: Floats, truth: Floats, fair: bool) -> NDArray[np.float64]:
    scores = np.full(truth.size, np.nan)
    for case in range(truth.size):
        size = ordered.shape[1]
        while size and np.isnan(ordered[case, size - 1]):
            size -= 1
        pairs = size * (size - 1) if fair else size * size
        if pairs == 0:
            continue
        distance = spread = 0.0
        for rank in range(size):
            error = np.float64(ordered[case, rank]) - truth[case]
            distance += abs(error)
            spread += (2 * rank - size + 1) * error
        scores[case] = distance / size - spread / pairs
    return scores
