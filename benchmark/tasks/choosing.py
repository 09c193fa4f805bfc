"""Which cases a sample takes and with what weight, and which a hold-out leaves to each split."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from benchmark.contracts.base import derive_seed
from benchmark.contracts.errors import Refusal

SampleName = Literal["all", "deployment", "challenge", "challenge-visible", "diagnostic"]
Axis = Literal["regime", "region", "model-version", "fault", "composition"]
AXES: tuple[Axis, ...] = get_args(Axis)
Traits = Mapping[Axis, Collection[str]]

CHALLENGE_PROBABILITIES = {"severe": 1.0, "conflict": 1.0, "near-miss": 0.5, "null": 0.5}
OTHER_PROBABILITY = 0.125


def challenge_weight(tags: Iterable[str], *identity: object) -> float | None:
    """The inverse of the case's chance to be drawn, or None if it is not. `identity` fixes the draw."""
    chance = max(
        (CHALLENGE_PROBABILITIES.get(tag, OTHER_PROBABILITY) for tag in tags), default=OTHER_PROBABILITY
    )
    return 1 / chance if derive_seed("challenge", *identity) / 2**63 < chance else None


@dataclass(frozen=True)
class HoldOut:
    axis: Axis
    parts: frozenset[str]
    """All of these together, as in a combination of faults."""

    @classmethod
    def parse(cls, text: str) -> "HoldOut":
        from benchmark.contracts.task import TRACKS, Hazard
        from benchmark.labels.rules.places import REGIONS
        from benchmark.labels.rules.situation import REGIMES
        from benchmark.tracks.registry import contracts

        name, _, value = text.partition("=")
        axis = next((axis for axis in AXES if axis == name.strip().lower()), None)
        parts = frozenset(part.strip() for part in value.split("+"))
        if axis is None or "" in parts:
            raise Refusal(f"--hold-out {text!r} is not AXIS=VALUE, with an axis of {', '.join(AXES)}")
        if axis in ("regime", "region") and len(parts) > 1:
            raise Refusal(f"--hold-out {text!r}: a case has one {axis}; give each as a hold-out of its own")
        compositions = (*TRACKS, *get_args(Hazard), *contracts())
        known = {"regime": REGIMES, "region": REGIONS, "composition": compositions}.get(axis)
        if known and (unknown := parts - set(known)):
            raise Refusal(f"--hold-out {text!r}: {min(unknown)!r} is none of {', '.join(known)}")
        return cls(axis, parts)


def admits(hold_outs: Collection[HoldOut], split: str, traits: Traits) -> bool:
    """Train and dev have nothing that is held out, and test has nothing else."""
    held = any(hold_out.parts <= set(traits.get(hold_out.axis, ())) for hold_out in hold_outs)
    return not hold_outs or (split != "buffer" and held == (split == "test"))
