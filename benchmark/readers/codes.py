"""Numbers that stand for a missing value, in files that do not say so."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.readers.producers import LIMITS, MEAN, RAIN, RATE
from benchmark.readers.units import conversion

_CODE = re.compile(r"-?(99+(\.9+)?|888+(\.8+)?|3276[678])|-9\.9+")


def stated_codes(missing: tuple[str, ...]) -> list[float]:
    return [float(code.replace(",", ".")) for code in missing if re.fullmatch(r"-?\d+([.,]\d+)?", code)]


def _is_impossible(code: float, variable: str, units: str) -> bool:
    low, high = LIMITS.get(variable, (-np.inf, np.inf))
    for like in (variable, MEAN, RAIN, RATE):
        with suppress(Refusal, KeyError):
            factor, offset = conversion(units, like)
            return not low <= code * factor + offset <= high
    return False


def suspect_codes(values: Any, variable: str = "", units: str = "") -> tuple[list[float], list[float]]:
    """Values like 999.9 that lie far from all the rest: those that are surely codes, and those to ask about.

    A code is sure if it is negative, has three nines or more before its point, or cannot be in these units.
    """
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    ends = sorted({*range(len(distinct))[:4], *range(len(distinct))[-4:]})
    found = {n: float(text) for n in ends if _CODE.fullmatch(text := f"{distinct[n]:.6g}")}
    rest = np.delete(distinct, list(found))
    sure, doubtful = [], []
    for n, code in found.items():
        reach = (np.ptp(rest) + 0.2 * abs(rest).max()) / 2 if len(rest) else np.inf
        far = len(rest) > 0 and not rest.min() - reach <= code <= rest.max() + reach
        plain = code <= -99 or (code >= 999 and len(rest) > 9)
        if code <= -999 or (far and (plain or (units and _is_impossible(code, variable, units)))):
            sure.append(code)
        elif far and counts[n] > 1:
            doubtful.append(code)
    return sure, doubtful


def ask_about(code: float, name: str) -> str:
    return (
        f"{code:g} lies far from the other values of {name!r}, and may stand for a missing one; "
        f"say so with --missing {code:g}, or keep it with --missing none"
    )
