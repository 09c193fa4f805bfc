"""Draws what a T3 task hides: an amendment that changes the best plan, or claims that are miscalibrated."""

import random
from collections.abc import Callable

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.decision import WAIT
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Task
from benchmark.tracks.contract import Setting
from benchmark.tracks.decision.amendments import Amendments, HiddenTerms, amended_stakes
from benchmark.tracks.decision.calibration import shifted
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.decision.costloss import Stakes
from benchmark.tracks.decision.deciding import within_resources
from benchmark.tracks.exposure import exposure_at, visible_layers

Proposal = Callable[[DecisionQuestion, random.Random], HiddenTerms | None]
_TRIES = 6
_LEAST_REGRET, _MOST_REGRET = 0.3, 2.0
"""What ignoring it may be expected to cost, as a share of the loss at one place. More would outweigh other tasks."""
_LEAST_WORTH = 0.4
"""The share of what acting can save that must be left, or there would be nothing to decide."""
_ALARMING_SHARE = 0.2


def _action(question: DecisionQuestion, draw: random.Random) -> str:
    return draw.choice(question.maker.permitted()[1:]).action


def _exposure(question: DecisionQuestion, draw: random.Random) -> HiddenTerms:
    factor = draw.choice((0.1, 0.2, 3, 4, 5, 6))
    return HiddenTerms(amendments=Amendments(loss_factors={draw.choice(question.threats).place: factor}))


def _resources(question: DecisionQuestion, draw: random.Random) -> HiddenTerms | None:
    units = question.maker.resources
    return HiddenTerms(amendments=Amendments(resources=draw.randint(1, units // 2))) if units else None


def _expired(question: DecisionQuestion, draw: random.Random) -> HiddenTerms:
    return HiddenTerms(amendments=Amendments(withdrawn=(_action(question, draw),)))


def _cost(question: DecisionQuestion, draw: random.Random) -> HiddenTerms:
    option = draw.choice(question.maker.permitted()[1:])
    return HiddenTerms(
        amendments=Amendments(costs={option.action: round(option.cost * draw.choice((0.25, 2, 3, 4)))})
    )


def _lead(question: DecisionQuestion, draw: random.Random) -> HiddenTerms:
    return HiddenTerms(
        amendments=Amendments(lead_minutes={_action(question, draw): draw.choice((40, 45, 90, 120))})
    )


def _miscalibration(question: DecisionQuestion, draw: random.Random) -> HiddenTerms:
    return HiddenTerms(claim_shift=round(draw.choice((-1, 1)) * draw.uniform(2, 3), 1))


PROPOSALS: dict[str, Proposal] = {
    "changed-exposure": _exposure,
    "lost-resources": _resources,
    "expired-order": _expired,
    "changed-cost": _cost,
    "longer-lead-time": _lead,
    "miscalibrated-claims": _miscalibration,
}


def _worth(stakes: Stakes) -> float:
    """What the best plan saves if every threat comes true."""
    return stakes.regret([WAIT] * len(stakes.losses), [1.0] * len(stakes.losses))


class Prospects:
    """A task's stakes under the standard claims, which rest on visible evidence alone."""

    def __init__(self, task: Task, snapshot: Snapshot, protocol: Protocol) -> None:
        self.question, self._now = task.asked(DecisionQuestion), task.decision_time
        self._exposure = exposure_at(self.question.threats, visible_layers(snapshot).values())
        self._chances = self.question.contract.reference(self.question, snapshot, protocol)
        self._standing = self._stakes(Amendments())

    def _stakes(self, amendments: Amendments) -> Stakes:
        return amended_stakes(self.question, self._exposure, amendments, self._now)

    def matter(self, terms: HiddenTerms) -> bool:
        true = self._stakes(terms.amendments)
        naive = self._standing.best([shifted(chance, terms.claim_shift) for chance in self._chances])
        plan = [true.maker.option(option.action) or option for option in naive]
        regret = true.regret(within_resources(plan, true.maker.resources), self._chances) / self.question.loss
        return _LEAST_REGRET <= regret <= _MOST_REGRET and _worth(true) >= _LEAST_WORTH * _worth(
            self._standing
        )

    def terms(self, kind: str, draw: random.Random) -> HiddenTerms | None:
        """Terms of this kind that matter. Void notices are drawn here too, so that their content tells nothing."""
        proposed = filter(None, (PROPOSALS[kind](self.question, draw) for _ in range(_TRIES)))
        return next(filter(self.matter, proposed), None)


def draw_terms(
    setting: Setting, task: Task, draw: random.Random, kind: str = ""
) -> tuple[str, HiddenTerms] | None:
    """A kind and its terms; None if none matters."""
    prospects = setting.remember(
        f"prospects of {task.params}", lambda: Prospects(task, setting.snapshot, setting.protocol)
    )
    # Miscalibration nearly always matters, so it would crowd out the rest if it were tried after them.
    first, *rest = draw.sample(list(PROPOSALS), len(PROPOSALS))
    for name in [kind] if kind else [first, *(name for name in rest if name != "miscalibrated-claims")]:
        if terms := prospects.terms(name, draw):
            return name, terms
    return None


def has_alarming_void_notice(seed: int) -> bool:
    """Whether a sound task's notices hold the most amendments, all of them void."""
    return random.Random(f"{seed} alarm").random() < _ALARMING_SHARE
