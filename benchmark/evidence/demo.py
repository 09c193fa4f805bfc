from dataclasses import replace
from typing import Any

ORDER = 10
GROUP = "demo"


def seed(admin: Any) -> None:
    """Severe storms, heavy rain, heat that falls just short, and high wind."""
    from benchmark.evidence.simulation import simulate_plans
    from benchmark.simulator.plans import Severity, plan_event

    severities: tuple[Severity, ...] = ("severe", "severe", "near_miss", "severe")
    plans = [
        replace(plan_event(2021, n), severity=severity) for n, severity in enumerate(severities, start=1)
    ]
    # Seeds of their own, since these are not the events that the seed 2021 gives.
    simulate_plans(GROUP, [replace(plan, seed=plan.seed + 1) for plan in plans])
