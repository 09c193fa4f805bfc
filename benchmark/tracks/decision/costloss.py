"""The cost-loss model: what a plan costs, and the plan that costs least."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.contracts.rules.decision import DecisionMaker, Option
from benchmark.tracks.exposure import Exposure

Plan = Sequence[Option]


@dataclass(frozen=True)
class Stakes:
    """A decision-maker and the loss at each place. `chances` are probabilities, or outcomes as 0 and 1."""

    maker: DecisionMaker
    losses: tuple[float, ...]

    def expense(self, plan: Plan, chances: Sequence[float]) -> float:
        return sum(
            option.cost + chance * loss * (1 - option.protection)
            for option, chance, loss in zip(plan, chances, self.losses, strict=True)
        )

    def best(self, chances: Sequence[float]) -> Plan:
        """Exact, within the permissions and resources. Of equal plans, the one that uses least."""
        by_resources: dict[int, tuple[float, Plan]] = {0: (0.0, ())}
        for chance, loss in zip(chances, self.losses, strict=True):
            extended: dict[int, tuple[float, Plan]] = {}
            for used, (expense, plan) in by_resources.items():
                for option in self.maker.permitted():
                    total = round(expense + option.cost + chance * loss * (1 - option.protection), 9)
                    needed = used + option.resources
                    if needed <= self.maker.resources and (
                        needed not in extended or total < extended[needed][0]
                    ):
                        extended[needed] = (total, (*plan, option))
            by_resources = extended
        return by_resources[min(by_resources, key=lambda used: (by_resources[used][0], used))][1]

    def regret(self, plan: Plan, chances: Sequence[float]) -> float:
        return max(self.expense(plan, chances) - self.expense(self.best(chances), chances), 0.0)


def stakes_of(maker: DecisionMaker, loss: float, fixed_share: float, exposure: Exposure) -> Stakes:
    """A place's loss grows with its exposure relative to the task's mean. Unknown exposure counts as the mean."""
    amounts = [
        getattr(found, maker.exposure) if maker.exposure else None for found in exposure.places.values()
    ]
    known = [amount for amount in amounts if amount is not None]
    mean = sum(known) / max(len(known), 1)
    relative = [amount / mean if mean and amount is not None else 1 for amount in amounts]
    return Stakes(maker, tuple(round(loss * (fixed_share + (1 - fixed_share) * r), 2) for r in relative))
