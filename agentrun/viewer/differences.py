"""What differs between two runs, or between the evidence of two episodes, in words."""

from collections.abc import Sequence
from typing import Any

from agentrun.runs.models import Run, StoredEpisode
from agentrun.viewer.timeline import Step
from wrb_web.formatting import utc


def _settings(run: Run) -> list[str]:
    return [
        run.model or "no language model",
        f"{run.budget} budget",
        "Agent-Chain" if run.mode == "chain" else "Oracle-Upstream",
        f"{run.fault} at severity {run.severity:g}" if run.fault else "no added fault",
        f"{run.memory} memory",
        f"seed {run.seed}",
        f"{run.repeats} repeat{'s' * (run.repeats > 1)}",
    ]


def names_apart(run: Run, other: Run) -> tuple[str, str]:
    """Each one's agent, with every setting in which they differ; or, failing any, with when it started."""
    differing = [pair for pair in zip(_settings(run), _settings(other), strict=True) if pair[0] != pair[1]]
    if not differing and run.agent == other.agent:
        differing = [
            (f"started {utc(run.created_at, 'seconds')}", f"started {utc(other.created_at, 'seconds')}")
        ]
    first, second = (
        one.agent + f" ({', '.join(pair[side] for pair in differing)})" * bool(differing)
        for side, one in enumerate((run, other))
    )
    return first, second


def differing_evidence(episodes: Sequence[StoredEpisode], steps: Sequence[Step]) -> list[str]:
    """A ledger holds only the checksum of what was fetched, so its values come from replaying both episodes."""
    import numpy as np

    from agentrun.viewer.evidence_views import replayed
    from benchmark.contracts.errors import Refusal
    from benchmark.contracts.evidence import Evidence
    from benchmark.presentation.words import amount

    outcomes: list[Any] = [step.outcome or {} for step in steps]
    made = [outcome.get("value", {}) for outcome in outcomes]
    if any(value.get("form") not in ("grid", "table") for value in made):
        return []
    sides = []
    for episode, value in zip(episodes, made, strict=True):
        try:
            evidence = replayed(episode, episode.ledger()).artifacts[value["artifact"]].product
        except Refusal:
            return []
        assert isinstance(evidence, Evidence)
        held = (p.grid if value["form"] == "grid" else p.table.get("value", []) for p in evidence.pieces)
        values = np.ma.masked_invalid(np.concatenate([np.ravel(one).astype(float) for one in held]))
        mean, highest = (
            amount(float(np.ma.filled(f(), np.nan)), value["units"]) for f in (values.mean, values.max)
        )
        sides.append(f"mean {mean}, highest {highest}, {np.ma.count_masked(values):,} missing")
    return [f"Values: {sides[0]}, against {sides[1]}"]
