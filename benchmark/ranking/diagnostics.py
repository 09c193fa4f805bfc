"""SPEC's diagnostics, from what each episode tallied. Tallies add up, key by key."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from benchmark.metrics.sums import ratio

HEALTH_BINS = 100
RATES = {
    "fault_recall": "Faulty sources reported as more likely faulty than not",
    "harmful_reliance": "Answers under a fault that rest on the faulty source uncorrected",
    "healthy_avoidance": "Healthy sources that were fetched and then reported as faulty",
    "evidence_sufficiency": "Answers that rest on evidence or claims in which the verifier finds nothing",
    "unsupported_claims": "Claims that neither evidence nor an earlier claim supports",
    "provenance_completeness": "Answers whose every number and citation can be traced",
    "conflict_resolution": "Conflicts between sources that were recorded, with an answer no worse than the floor",
    "valid_deviations": "Workflow deviations with a reason and real evidence",
    "chain_amplification": "Chains below the floor upstream that are below it downstream too",
    "chain_recovery": "Chains below the floor upstream that are not below it downstream",
    "chain_new_errors": "Chains sound upstream that are below the floor downstream",
}
"""A tally holds `NAME` and `NAME/of` for each."""


def auroc(faulty: Mapping[int, float], healthy: Mapping[int, float]) -> float | None:
    """From counts by rising score. A tie counts a half."""
    wins = sum(n * m * ((a > b) + (a == b) / 2) for a, n in faulty.items() for b, m in healthy.items())
    return ratio(wins, sum(faulty.values()) * sum(healthy.values()))


def _health(total: Mapping[str, float]) -> dict[str, Any]:
    faulty, healthy = (
        {int(key.partition(":")[2]): n for key, n in total.items() if key.startswith(f"{truth}:")}
        for truth in ("faulty", "healthy")
    )
    count = sum(faulty.values()) + sum(healthy.values())
    squares = sum(n * (1 - b / HEALTH_BINS) ** 2 for b, n in faulty.items()) + sum(
        n * (b / HEALTH_BINS) ** 2 for b, n in healthy.items()
    )
    gaps = np.zeros(11)
    for counts, outcome in ((faulty, 1), (healthy, 0)):
        for step, n in counts.items():
            gaps[round(10 * step / HEALTH_BINS)] += n * (step / HEALTH_BINS - outcome)
    calibration = ratio(float(np.abs(gaps).sum()), count)
    return {
        "sources": count,
        "auroc": auroc(faulty, healthy),
        "brier": ratio(squares, count),
        "calibration_error": calibration,
    }


def pool_diagnostics(tallies: Iterable[Mapping[str, float]]) -> dict[str, Any]:
    total: Counter[str] = Counter()
    for tally in tallies:
        total.update(tally)
    rates = {
        name: {"value": ratio(total[name], total[f"{name}/of"]), "of": total[f"{name}/of"]} for name in RATES
    }
    return {"rates": rates, "health": _health(total)}


def coverage_risk(answers: Iterable[tuple[float | None, bool]], tasks: int) -> list[dict[str, float]]:
    """As less confident answers are let in: the share of tasks answered, and the share of those below the floor.

    Each answer is its confidence, if it gave one, and whether it did worse than the floor.
    """
    counts = Counter((round(confidence or 0, 2), wrong) for confidence, wrong in answers)
    points, answered, errors = [], 0, 0
    for confidence in sorted({confidence for confidence, _ in counts}, reverse=True):
        errors += counts[confidence, True]
        answered += counts[confidence, True] + counts[confidence, False]
        points.append({"confidence": confidence, "coverage": answered / tasks, "risk": errors / answered})
    return points
