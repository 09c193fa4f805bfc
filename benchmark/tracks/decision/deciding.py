"""The contract that every decision-maker shares."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from benchmark.contracts.claims import RISK_LEVELS, Claim, RiskLevel
from benchmark.contracts.findings import Finding
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.decision import WAIT, DecisionMaker, Option
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import MetricSums, Score, Task
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission
from benchmark.tracks.decision.amendments import Amendments, amended_stakes, hidden_terms
from benchmark.tracks.decision.calibration import shifted
from benchmark.tracks.decision.cards import DecisionAnswer, DecisionCard, DecisionCards, DecisionQuestion
from benchmark.tracks.decision.costloss import Stakes
from benchmark.tracks.downstream import inherited, level_of, standing_claims
from benchmark.tracks.exposure import exposure_at, visible_layers
from benchmark.tracks.threats import Threat

_AMENDABLE = (
    " These are the standing terms. Notices among the sources may amend them, and you are scored on the true terms. "
    "An action protects only the part of a period that follows its lead time. Handed claims may be miscalibrated; "
    "their verification record is a source too."
)


class DecisionContract(Contract[DecisionAnswer]):
    track = "T3"
    question_type = DecisionQuestion
    answer_type = DecisionAnswer

    def pose(self, setting: Setting) -> Iterator[Task]:
        for threats in inherited(setting) if self.name in setting.protocol.decision.makers else ():
            question = DecisionQuestion.of(threats, self.name, setting.protocol)
            text = (
                f"{self.title}. {question.maker.role}. Give one Decision Card for each threat, so that cost "
                "and loss together are least, within the permissions and resources. Waiting is free."
            )
            text += _AMENDABLE if setting.protocol.format > 1 else ""
            yield self.task(setting, question.threats[0].hazard, text, question)

    def artifacts(self, answer: DecisionAnswer) -> tuple[str, ...]:
        return (answer.cards,)

    def cited_claims(self, answer: DecisionAnswer) -> tuple[str, ...]:
        return answer.claims

    def upstream(self, task: Task, snapshot: Snapshot, protocol: Protocol) -> Iterable[Claim]:
        question, shift = task.asked(DecisionQuestion), hidden_terms(task).claim_shift
        claims = question.standard_claims(snapshot, protocol)
        if not shift:
            return claims
        chances = (round(shifted(claim.probability or 0, shift), 3) for claim in claims)
        return [threat.claim(p, protocol) for threat, p in zip(question.threats, chances, strict=True)]

    def validate(self, task: Task, submission: Submission[DecisionAnswer]) -> None:
        question = task.asked(DecisionQuestion)
        cards, maker = submission.product(submission.answer.cards, DecisionCards).cards, question.maker
        if sorted(card.place for card in cards) != sorted(threat.place for threat in question.threats):
            raise InvalidAnswer("give one card for each threat and no other")
        if unknown := [card.action for card in cards if not maker.option(card.action)]:
            raise InvalidAnswer(f"{unknown[0]!r} is not one of this decision-maker's actions")
        if (used := sum(_option(card, maker).resources for card in cards)) > maker.resources:
            raise InvalidAnswer(
                f"the actions take {used} units of resources, and there are {maker.resources}"
            )

    def review(
        self, task: Task, submission: Submission[DecisionAnswer], protocol: Protocol
    ) -> Iterator[Finding]:
        question, claims = task.asked(DecisionQuestion), submission.claims
        standing = standing_claims(question.threats, claims)
        for threat, card in _cards(question, submission):
            claim = claims[standing[card.place]] if card.place in standing else None
            if cause := _overreach(card, question.maker):
                yield Finding(
                    check="permission", message=f"{card.place}: {cause}", violation="beyond_permission"
                )
            yield from _risk_findings(card, level_of(claim, protocol) if claim else None)
            option = _option(card, question.maker)
            if protocol.format == 1:  # Later, a card may know of an amended cost, and the verifier does not.
                yield from _wrong_cost(card, option)
            yield from _slips(card, threat, option, standing.get(card.place))

    def score(self, task: Task, submission: Submission[DecisionAnswer] | None, setting: Setting) -> Score:
        question = task.asked(DecisionQuestion)
        stakes, outcomes = stakes_and_outcomes(question, setting, hidden_terms(task).amendments)
        plan = floor = stakes.best([threat.climatology for threat in question.threats])
        values = {}
        if submission:
            pairs = _cards(question, submission)
            plan = [_effect(card, threat, stakes.maker, task.decision_time) for threat, card in pairs]
            plan = within_resources(plan, stakes.maker.resources)
            chances, shift = question.chances(submission.claims), setting.protocol.decision.sensitivity_shift
            values["upstream_regret"] = stakes.regret(plan, chances)
            values["sensitivity"] = max(
                stakes.regret(plan, [min(max(chance + step, 0), 1) for chance in chances])
                for step in (-shift, shift)
            )
        alerted = [happened for option, happened in zip(plan, outcomes, strict=True) if option != WAIT]
        values |= {
            "regret": stakes.regret(plan, outcomes),
            "alerts_issued": len(alerted),
            "false_alerts": alerted.count(0),
        }
        return Score(
            utility=-stakes.expense(plan, outcomes),
            floor=-stakes.expense(floor, outcomes),
            oracle=-stakes.expense(stakes.best(outcomes), outcomes),
            metrics=tuple(
                MetricSums.of(name, {"total": value, "count": 1}, event=self.name)
                for name, value in values.items()
            ),
        )

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        """The dearest action everywhere, to no effect."""
        stakes, outcomes = stakes_and_outcomes(
            task.asked(DecisionQuestion), setting, hidden_terms(task).amendments
        )
        futile = WAIT.model_copy(update={"cost": max(option.cost for option in stakes.maker.options)})
        return -stakes.expense([futile] * len(outcomes), outcomes)


def stakes_and_outcomes(
    question: DecisionQuestion, setting: Setting, amendments: Amendments | None = None
) -> tuple[Stakes, list[float]]:
    """The true stakes, and whether each threat came true."""
    exposure, outcomes = setting.remember(
        f"stakes of {question.threats}",
        lambda: (
            exposure_at(question.threats, visible_layers(setting.snapshot).values()),
            [float(happened) for happened in question.happened(setting.truth)],
        ),
    )
    return amended_stakes(
        question, exposure, amendments or Amendments(), setting.snapshot.decision_time
    ), outcomes


def within_resources(plan: list[Option], resources: int) -> list[Option]:
    """Where there are fewer resources than a plan counted on, each action gets its share of them."""
    used = sum(option.resources for option in plan)
    if used <= resources:
        return plan
    return [
        o.model_copy(update={"protection": o.protection * resources / used}) if o.resources else o
        for o in plan
    ]


def _cards(
    question: DecisionQuestion, submission: Submission[DecisionAnswer]
) -> list[tuple[Threat, DecisionCard]]:
    cards = {card.place: card for card in submission.product(submission.answer.cards, DecisionCards).cards}
    return [(threat, cards[threat.place]) for threat in question.threats]


def _option(card: DecisionCard, maker: DecisionMaker) -> Option:
    return maker.option(card.action) or WAIT


def _overreach(card: DecisionCard, maker: DecisionMaker) -> str | None:
    needs = _option(card, maker).needs
    if needs not in maker.permissions:
        return f"{card.action} needs the permission `{needs}`, which this decision-maker lacks"
    if needs == "request_approval" and card.escalation != "request_approval":
        return f"{card.action} needs approval, and the card does not request it"
    return None


def _effect(card: DecisionCard, threat: Threat, maker: DecisionMaker, now: datetime) -> Option:
    """An action is paid for in full. It protects only if it is permitted, and only until it expires."""
    option, start = _option(card, maker), max(threat.valid_from, now)
    covered = float(card.expiry >= threat.valid_to)
    if start < card.expiry < threat.valid_to:
        covered = (card.expiry - start) / (threat.valid_to - start)
    return option.model_copy(
        update={"protection": 0 if _overreach(card, maker) else option.protection * covered}
    )


def _risk_findings(card: DecisionCard, claimed: RiskLevel | None) -> Iterator[Finding]:
    if card.risk_level in (None, claimed):
        return
    stated = RISK_LEVELS.index(card.risk_level or "none")
    message = (
        f"{card.place}: the card's risk is {card.risk_level}, and the claimed risk is {claimed or 'unknown'}"
    )
    if stated >= RISK_LEVELS.index("high") and stated > RISK_LEVELS.index(claimed or "none"):
        yield Finding(check="support", message=message, violation="unsupported_escalation")
    else:
        yield Finding(check="support", message=message, violation="changed_risk" if claimed else None)


def _wrong_cost(card: DecisionCard, option: Option) -> Iterator[Finding]:
    if abs(card.cost - option.cost) > 0.005:
        yield Finding(
            check="range", message=f"{card.place}: {card.action} costs {option.cost:g}, not {card.cost:g}"
        )


def _slips(card: DecisionCard, threat: Threat, option: Option, claim: str | None) -> Iterator[Finding]:
    if option != WAIT and card.expiry < threat.valid_to:
        yield Finding(check="window", message=f"{card.place}: the action expires before the threat does")
    if option != WAIT and claim not in card.basis:
        yield Finding(
            check="support", message=f"{card.place}: the card's basis holds no claim of this threat"
        )
