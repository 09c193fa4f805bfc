"""E6: continual memory, and gate 3."""

from typing import Any

from wrb_web.experiments.design import Design
from wrb_web.experiments.designs.e6_memory.analysis import analyse
from wrb_web.experiments.designs.e6_memory.names import (
    APPROVED,
    AUTONOMOUS,
    EVOLVING,
    FROZEN,
    GOVERNED,
    NO_ROLLBACK,
    SCRIPTED,
    SLOW_POLICY,
    STREAM,
    UNAPPROVED,
    UNGUARDED,
)
from wrb_web.experiments.designs.e6_memory.streams import columns, play, tasks
from wrb_web.experiments.plan import Arm, Condition


def _arm(agent: str, name: str = "", *, scripted: bool = True, apart: str = "", **options: Any) -> Arm:
    return Arm(
        agent=agent,
        name=name,
        memory="frozen"
        if name.startswith(FROZEN)
        else "governed"
        if "simulated_expert" in options
        else "autonomous",
        details={"memory": {"policy": {}, **options}} if options else {},
        only=(SCRIPTED if scripted else STREAM,),
        apart=apart,
    )


DESIGN = Design(
    name="E6",
    title="Continual memory",
    hypothesis="In time order, an Autonomous memory earns more future net utility than Frozen, with no more critical, "
    "stale-memory or negative-transfer failures.",
    arms=[
        _arm("typed-memory", AUTONOMOUS, scripted=False),
        _arm("no-memory", FROZEN, scripted=False),
        *(_arm(agent, scripted=False) for agent in ("episodic-memory", "poisoned-memory", "stale-memory")),
        *(_arm("react", f"{protocol} react", scripted=False) for protocol in (AUTONOMOUS, FROZEN)),
        *(_arm(agent) for agent in ("failure-memory", EVOLVING)),
        _arm("typed-memory", GOVERNED, simulated_expert={"places": ["items"]}),
        _arm(EVOLVING, APPROVED, evolves=True, policy=SLOW_POLICY, simulated_expert={"places": ["policies"]}),
        _arm("typed-memory", UNAPPROVED, policy=SLOW_POLICY),
        _arm("poisoned-memory", UNGUARDED, feedback="poisoned", policy={"conflict_sigmas": 1000}),
        _arm("typed-memory", NO_ROLLBACK, policy={"roll_back_on_revision": False}),
        _arm("oracle-clean-memory", apart="an oracle"),
    ],
    conditions=[
        Condition(name=STREAM, tracks=("T2",), needs="a continuous cube of station forecasts"),
        Condition(
            name=SCRIPTED,
            tracks=("T2",),
            needs="troubles at known times, which only the simulated stream has",
        ),
    ],
    analyse=analyse,
    effect_size=0.002,  # Half the price of the reports, which is what a memory can save at an equal score.
    thresholds={"failure_margin": 0.01},
    tasks=tasks,
    play=play,
    columns=columns,
)
