"""The baselines' rules for what to buy. All else is the controller's: the checks, the beliefs and the remedies."""

from itertools import combinations

from agentrun.controller.bayes.answering import Remedy, finishing_cost
from agentrun.controller.bayes.meta import MetaController

_MOST_FUSED = 3


def routine(controller: MetaController) -> list[str]:
    """The standard procedure's sources, less those proved bad."""
    usable = [name for name, dossier in controller.dossiers.items() if dossier.usable]
    return controller.desk.play.best_of(controller.desk, usable)


def by_workflow(controller: MetaController) -> list[str]:
    return list(controller.due())


def cheapest(controller: MetaController) -> list[str]:
    return [min(controller.names, key=lambda name: controller.desk.sources[name]["price"])]


def _usually_best(controller: MetaController, most: int) -> list[str]:
    """The affordable set that is worth most for its price before anything is known of today's faults."""
    beliefs, desk = controller.beliefs, controller.desk
    budget, per_credit = desk.brief["left"]["cost"] - 0.5, controller.design.tuning.per_credit

    def net(chosen: tuple[int, ...]) -> float:
        prices = sum(desk.sources[beliefs.names[n]]["price"] + 0.3 for n in chosen)
        cost = prices + finishing_cost(desk.track, len(chosen), Remedy())
        worth = float((beliefs.prior.chances @ beliefs.worths(chosen, Remedy())).mean())
        return worth - per_credit * cost if cost <= budget else -cost

    sets = (chosen for size in range(most) for chosen in combinations(range(len(beliefs.names)), size + 1))
    return [beliefs.names[n] for n in max(sets, key=net)]


def best_static(controller: MetaController) -> list[str]:
    return _usually_best(controller, 1)


def static_fusion(controller: MetaController) -> list[str]:
    return _usually_best(controller, _MOST_FUSED)


def by_prompt(controller: MetaController) -> list[str]:
    """The proposer's first choice among those that the budget allows."""
    credits, dossiers = controller.position().credits, controller.dossiers
    offered = [
        name for name in dossiers if not dossiers[name].signs and controller.price(name) + 1 <= credits
    ]
    return controller.design.proposer(controller.desk, dossiers, offered).sources[:1] if offered else []
