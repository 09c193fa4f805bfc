"""What things cost in one episode, and what has been spent."""

from dataclasses import dataclass, field

from agentrun.episode.interface import ToolError
from benchmark.contracts.objects import SourceCard
from benchmark.contracts.protocol import Budget, Charge, Protocol, Terms


@dataclass
class Spending:
    calls: int = 0
    cost: float = 0.0
    latency_seconds: float = 0.0
    bytes: int = 0
    """Of the results that the participant received."""
    tokens: int = 0
    """As the participant reported them."""
    expert_minutes: float = 0.0
    memory_bytes: int = 0


@dataclass
class Account:
    protocol: Protocol
    terms: Terms
    budget: Budget
    spent: Spending = field(default_factory=Spending)
    bought: set[str] = field(default_factory=set)
    """A source is paid for once an episode."""

    def source_price(self, card: SourceCard) -> Charge:
        listed = self.protocol.source_prices[card.kind]
        cost = listed.cost if card.price is None else card.price
        return Charge(
            cost=round(cost * self.terms.price.get(card.name, 1), 6),
            latency_seconds=round(listed.latency_seconds * self.terms.latency.get(card.name, 1), 6),
        )

    def tool_price(self, tool: str) -> Charge:
        return self.protocol.tool_prices.get(tool, self.protocol.other_tools)

    def left(self) -> dict[str, float]:
        return {
            "cost": round(self.budget.cost - self.spent.cost, 6),
            "calls": self.budget.calls - self.spent.calls,
            "latency_seconds": round(self.budget.latency_seconds - self.spent.latency_seconds, 6),
        }

    def require(self, charge: Charge) -> None:
        left = self.left()
        if left["calls"] < 1:
            cause = f"all {self.budget.calls} calls are used"
        elif charge.cost > left["cost"]:
            cause = f"it costs {charge.cost:g} credits, and {left['cost']:g} are left"
        elif charge.latency_seconds > left["latency_seconds"]:
            cause = f"it takes {charge.latency_seconds:g} s, and {left['latency_seconds']:g} s are left"
        else:
            return
        cheaper = "use a cheaper tool or source, " * (self.protocol.format > 1 and left["calls"] > 0)
        raise ToolError(
            f"over budget: {cause}. You can still {cheaper}submit, abstain or escalate", "over_budget"
        )

    def pay(self, charge: Charge) -> None:
        self.spent.calls += 1
        self.spent.cost = round(self.spent.cost + charge.cost, 6)
        self.spent.latency_seconds = round(self.spent.latency_seconds + charge.latency_seconds, 6)


def add(first: Charge, second: Charge) -> Charge:
    return Charge(
        cost=round(first.cost + second.cost, 6),
        latency_seconds=round(first.latency_seconds + second.latency_seconds, 6),
    )
