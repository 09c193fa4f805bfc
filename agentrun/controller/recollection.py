"""What the controller takes from its run's memory. Under Frozen there is none, and nothing here makes a call."""

from agentrun.controller.specialists import Desk, Dossier, last_day_signs

_SMALLEST_ERROR, _SUREST = 0.05, 0.95


def fault_prior(desk: Desk, source: str, usual_rate: float) -> float | None:
    """A source that has been proved faulty before is that much more suspect than any other."""
    chance = desk.remembered(source).get("fault_chance")
    return None if chance is None else min(usual_rate + (1 - usual_rate) * chance, _SUREST)


def recall_errors(desk: Desk, source: str, dossier: Dossier) -> bool:
    """Stands in for the checks against stations. A memory keeps the recent record alone, so it shows no drift."""
    if not (known := desk.remembered(source).get("errors")):
        return False
    desk.errors[source] = known["rmse"]
    dossier.signs |= {
        "error": known["rmse"],
        "bias": known["bias"],
        "error_ratio": 1.0,
        "bias_share": abs(known["bias"]) / max(known["rmse"], _SMALLEST_ERROR),
        "bias_drift": 0.0,
    }
    if last := known["last_day"]:
        dossier.signs |= last_day_signs(last, dossier.signs)
    return True
