"""The verification record of handed claims, and the correction that it calls for."""

import numpy as np
from scipy.special import expit, logit

from benchmark.contracts.errors import Refusal
from benchmark.contracts.evidence import Evidence

RECORD_VARIABLE = "claim_record"
_SUREST = 0.02
_SHIFTS = np.linspace(-4, 4, 81)
_USUAL_SHIFT = 1.2
"""The spread of the prior, which keeps a short record from calling for a large correction."""


def shifted(chance: float, shift: float) -> float:
    """A probability with `shift` added to its log-odds. A certainty counts as 98%."""
    return float(expit(logit(min(max(chance, _SUREST), 1 - _SUREST)) + shift)) if shift else chance


def recalibration(record: Evidence) -> float:
    """The likeliest shift of log-odds from what the record's claims said to what happened."""
    if record.variable != RECORD_VARIABLE:
        raise Refusal(f"`record` takes the fetched {RECORD_VARIABLE}, not {record.variable}")
    said, cases, events = np.array(record.newest.document["rows"], float).T
    chances = expit(logit(said) + _SHIFTS[:, None])
    likelihood = (events * np.log(chances) + (cases - events) * np.log1p(-chances)).sum(axis=1)
    return round(float(_SHIFTS[np.argmax(likelihood - 0.5 * (_SHIFTS / _USUAL_SHIFT) ** 2)]), 1)
