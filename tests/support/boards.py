"""Generated leaderboard items."""

ENTRY = {"person": False, "self_reported": False, "unranked": "", "system": None}
BOARD = {
    **{"data": "simulated", "tier": "core", "availability": "known", "sample": "all", "mode": "oracle"},
    **{"budget": "standard", "model": "fixed", "memory": "frozen", "fault": "none"},
}
COSTS = {"cost": 1.0, "latency_seconds": 1.0, "tokens": 0, "expert_minutes": 0}


def items_of(entry, utilities, *, track="T1", violations=(), board=None, per_family=1):
    shared = {
        "entry": entry,
        "track": track,
        "contract": "c",
        "outcome": "answered",
        "floor": 0.0,
        "oracle": 1.0,
    }
    shared |= {
        "violations": violations,
        "metrics": [],
        "repeat": 0,
        "weight": 1.0,
        "costs": COSTS,
        "board": BOARD | (board or {}),
    }
    return [
        {
            **shared,
            "task": f"{track}{n}",
            "episode": f"{track}{n}",
            "case": n,
            "family": n // per_family,
            "utility": float(utility),
        }
        for n, utility in enumerate(utilities)
    ]
