"""What the learned models see. Training and play both come through here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from statistics import median

from agentrun.controller.specialists import LEARNED_TRACKS, Desk, Dossier

Features = dict[str, float]
ASPECTS = ("integrity", "timeliness", "representativeness", "regime_skill")
TARGETS = ("any", *ASPECTS)
_SIGNS = ("mended", "spread_ratio", "error_ratio", "bias_share", "last_error", "last_bias", "missing_share")


def task_features(desk: Desk) -> Features:
    found = {desk.task["track"]: 1.0, f"contract:{desk.task['contract']}": 1.0}
    found[f"variable:{desk.asked.get('variable')}"] = 1.0
    if floors := [event["floor"] for event in desk.asked.get("events", ())]:
        found["activity"] = max(floors)
    return found


def health_features(task: Features, dossier: Dossier) -> Features:
    general = {name: value for name, value in task.items() if not name.startswith("contract:")}
    return {**general, f"kind:{dossier.kind}": 1.0, "listed_age": dossier.age_minutes, **dossier.signs}


@dataclass
class State:
    task: Features
    dossiers: Mapping[str, Dossier]
    screened: bool
    faulty: dict[str, Mapping[str, float]] = field(default_factory=dict)
    """By source and target, for the sources about which anything is believed."""
    stations_faulty: float | None = None

    @property
    def track(self) -> str:
        return next(track for track in LEARNED_TRACKS if track in self.task)

    def situation(self) -> Features:
        """Of the task and the weather, whichever sources are chosen."""
        found = dict(self.task)
        for name in ("departure", "peak"):
            if seen := [dossier.signs[name] for dossier in self.dossiers.values() if name in dossier.signs]:
                found[name] = median(seen)
        return found

    def features(self, chosen: Collection[str]) -> Features:
        """Of answering from these sources, inspected or still to be bought."""
        found = {
            **self.situation(),
            "screened": float(self.screened),
            "size": len(chosen),
            "listed": len(self.dossiers),
        }
        found["unknown"] = sum(not self.dossiers[source].signs for source in chosen)
        if self.stations_faulty is not None:
            found["stations_faulty"] = self.stations_faulty
        errors = [d.signs["error"] for d in self.dossiers.values() if "error" in d.signs]
        for source, dossier in self.dossiers.items():
            own = {f"faulty:{target}": chance for target, chance in self.faulty.get(source, {}).items()}
            own |= {name: dossier.signs[name] for name in _SIGNS if name in dossier.signs}
            if "error" in dossier.signs and len(errors) > 1:
                own["relative_error"] = dossier.signs["error"] / max(min(errors), 1e-3)
            side = "in" if source in chosen else "out"
            for name, value in own.items():
                found[f"{side}:most:{name}"] = max(value, found.get(f"{side}:most:{name}", value))
                found[f"{side}:least:{name}"] = min(value, found.get(f"{side}:least:{name}", value))
            if source in chosen:
                kind = dossier.kind
                found[f"count:{kind}"] = found.get(f"count:{kind}", 0) + 1
                found[f"age:{kind}"] = dossier.age_minutes
                found |= {
                    f"{kind}:{name}": own[name] for name in ("faulty:any", "relative_error") if name in own
                }
        return found
