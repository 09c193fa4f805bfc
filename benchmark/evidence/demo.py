from typing import Any

ORDER = 10
GROUP = "demo"


def seed(admin: Any) -> None:
    from benchmark.evidence.simulation import simulate

    simulate(GROUP, events=4, seed=2021)
