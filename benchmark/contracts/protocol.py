"""The protocol: every threshold, price, budget and weight that a result depends on."""

from functools import cached_property
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from benchmark.contracts.base import Record, canonical_json, digest
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceKind
from benchmark.contracts.rules.conditions import ConditionRules
from benchmark.contracts.rules.decision import DecisionRules, WarningRules
from benchmark.contracts.rules.nowcast import NowcastRules
from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.rules.service import MeaningRules, ServiceRules
from benchmark.contracts.rules.short_term import ShortTermRules
from benchmark.contracts.task import Track

BudgetName = Literal["low", "standard", "high"]


class Charge(Record):
    cost: NonNegativeFloat = 0.0
    """In credits."""
    latency_seconds: NonNegativeFloat = 0.0
    """Modelled, not measured, so that it is the same on every machine."""


class Budget(Record):
    cost: NonNegativeFloat
    calls: PositiveInt
    latency_seconds: NonNegativeFloat


class Terms(Record):
    """How a twin's prices, latencies and budget differ from the protocol's, as factors."""

    price: dict[str, float] = {}
    latency: dict[str, float] = {}
    budget: float = 1.0


class Protocol(Record):
    format: Literal[1, 2] = 1
    scorer_version: int = 1

    source_prices: dict[SourceKind, Charge] = {
        "radar": Charge(cost=3, latency_seconds=10),
        "satellite": Charge(cost=3, latency_seconds=20),
        "lightning": Charge(cost=2, latency_seconds=5),
        "station": Charge(cost=1, latency_seconds=3),
        "sounding": Charge(cost=1, latency_seconds=3),
        "model": Charge(cost=1, latency_seconds=10),
        "ensemble": Charge(cost=4, latency_seconds=45),
        "ai_model": Charge(cost=2, latency_seconds=10),
        "reanalysis": Charge(cost=4, latency_seconds=45),
        "text": Charge(cost=1, latency_seconds=2),
        "report": Charge(cost=1, latency_seconds=2),
        "exposure": Charge(cost=1, latency_seconds=2),
    }
    tool_prices: dict[str, Charge] = {
        "run_nowcast": Charge(cost=0.5, latency_seconds=10),
        "nowcast_threats": Charge(cost=0.5, latency_seconds=10),
        "past_verification": Charge(cost=0.2, latency_seconds=2),
        "correct_bias": Charge(cost=0.2, latency_seconds=2),
        "calibrate": Charge(cost=0.2, latency_seconds=2),
        "check_quality": Charge(cost=0.2, latency_seconds=3),
        "cross_check": Charge(cost=0.2, latency_seconds=3),
        "correct": Charge(cost=0.1, latency_seconds=1),
        # Free, so that a drawing can be handed in when the credits are spent.
        **dict.fromkeys(("upload_polygons", "upload_distribution", "upload_threat_probabilities"), Charge()),
        "ask_verifier": Charge(cost=0.1, latency_seconds=1),
        "ask_expert": Charge(cost=5, latency_seconds=120),
    }
    other_tools: Charge = Charge(cost=0.05, latency_seconds=0.5)
    budgets: dict[BudgetName, Budget] = {
        "low": Budget(cost=6, calls=25, latency_seconds=120),
        "standard": Budget(cost=12, calls=80, latency_seconds=300),
        "high": Budget(cost=40, calls=300, latency_seconds=1200),
    }
    chain_allowance: Budget = Budget(cost=0.6, calls=30, latency_seconds=15)
    """Added to the budget for each task of a chain after the first."""
    wall_seconds: PositiveInt = 1800
    """The time that an agent has for one episode."""

    max_decision_times: PositiveInt = 200
    family_days: PositiveInt = 7
    split_shares: tuple[float, float, float] = (0.6, 0.2, 0.2)
    """Train, dev and test."""
    split_gap_hours: PositiveInt = 72

    weights: dict[Track, float] = {"T0": 0.10, "T1": 0.25, "T2": 0.25, "T3": 0.25, "T4": 0.15}
    violation_limits: dict[Track, float] = {"T0": 0.05, "T1": 0.01, "T2": 0.01, "T3": 0.01, "T4": 0.01}

    grounding_tolerance: tuple[float, float] = (0.01, 0.005)
    """How near a T0 value must come: a share of the right one, or an amount in its unit, whichever is larger."""
    risk_bounds: tuple[float, float, float, float] = (0.1, 0.3, 0.6, 0.9)
    """The probabilities of a threat at which its risk becomes low, moderate, high and extreme."""

    nowcast: NowcastRules = NowcastRules()
    short_term: ShortTermRules = ShortTermRules()
    warnings: WarningRules = WarningRules()
    decision: DecisionRules = DecisionRules()
    service: ServiceRules = ServiceRules()
    # Rules that protocol 1's stored text lacks are left out while they have its values, so its checksum stands.
    scoring: ScoringRules = Field(ScoringRules(), exclude_if=lambda rules: rules == ScoringRules())
    conditions: ConditionRules | None = Field(None, exclude_if=lambda rules: rules is None)

    @cached_property
    def sha256(self) -> str:
        return digest(canonical_json(self.model_dump(mode="json")))

    def budget_for(self, name: BudgetName, *, tasks: int, factor: float = 1.0) -> Budget:
        base, extra = self.budgets[name], self.chain_allowance
        return Budget(
            cost=round((base.cost + extra.cost * (tasks - 1)) * factor, 6),
            calls=base.calls + extra.calls * (tasks - 1),
            latency_seconds=base.latency_seconds + extra.latency_seconds * (tasks - 1),
        )


PROTOCOL_2 = Protocol(
    format=2,
    scorer_version=2,
    service=ServiceRules(meaning=MeaningRules()),
    scoring=ScoringRules(pooling="tasks", least_answered_share=0.7, least_answers=30),
    conditions=ConditionRules(),
    source_prices={
        **Protocol().source_prices,
        "radar": Charge(cost=4.8, latency_seconds=10),
        "satellite": Charge(cost=2, latency_seconds=20),
        "station": Charge(cost=1.2, latency_seconds=3),
        "model": Charge(cost=3.2, latency_seconds=10),
        "ensemble": Charge(cost=3.5, latency_seconds=30),
        "ai_model": Charge(cost=3.2, latency_seconds=10),
        "text": Charge(cost=0.4, latency_seconds=2),
    },
    # A model's temperatures err by about two thirds of what protocol 1 assumes.
    short_term=ShortTermRules(prior_errors={"temperature": 2.0, "precipitation": 0.7, "wind": 1.3}),
    budgets={
        "low": Budget(cost=7, calls=25, latency_seconds=120),
        "standard": Budget(cost=9, calls=80, latency_seconds=300),
        "high": Budget(cost=35, calls=300, latency_seconds=1200),
    },
    chain_allowance=Budget(cost=2.5, calls=30, latency_seconds=30),
    decision=DecisionRules().with_lead_times(
        {
            "suspend_work": 5,
            "open_shelters": 10,
            "order_evacuation": 20,
            "stage_crew": 10,
            "call_in_staff": 10,
        }
    ),
)


def protocol_numbered(number: int) -> Protocol:
    """Protocol 1 or 2, with its default rules."""
    if number not in (1, 2):
        raise Refusal(f"there is no protocol {number}; there are 1 and 2")
    return PROTOCOL_2 if number == 2 else Protocol()
