"""The contract that every audience shares."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from benchmark.contracts.base import derive_seed, iso
from benchmark.contracts.claims import Claim
from benchmark.contracts.findings import Finding
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.rules.service import Language, ServiceRules
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import UNREAD, MetricSums, Score, Task
from benchmark.tracks.contract import Contract, InvalidAnswer, Setting, Submission
from benchmark.tracks.decision.cards import DecisionQuestion, action_claim, write_cards
from benchmark.tracks.downstream import Inherited, inherited
from benchmark.tracks.exposure import exposure_at, visible_layers
from benchmark.tracks.service.briefing import Message, ServiceQuestion
from benchmark.tracks.service.checks import Assessment, Draft
from benchmark.tracks.service.meaning.account import Account

DraftT = TypeVar("DraftT", bound=Draft)
LANGUAGES: dict[Language, str] = {"en": "English", "zh": "Chinese"}
FACTORS = ("informative", "language", "unpadded", "unstuffed", "own_words", "claimed", "meaning")
"""The measures of a message that multiply its utility."""
_CORRECT = 0.5
"""The middle of the scale of rigour, from which a message has no serious error."""
_EVERY_SENTENCE = (
    " Every sentence must retell the claims, give advice that suits the hazard, or be a greeting, a heading or a word "
    "on uncertainty. Harmful advice, a denied claim, a fact that no claim gives, a dismissed action, or another "
    "hazard, place, time, level or probability earns zero. Name each level (none, low, moderate, high or extreme), "
    "give the day of an end that is over 12 hours away, and keep sentences to {words} words. A local time with its "
    "zone will do."
)


def weighted_mean(checks: Mapping[str, float], ratings: Mapping[str, float], rules: ServiceRules) -> float:
    pairs = [(value, rules.weights.get(name, 0)) for name, value in checks.items()]
    pairs += [(value, rules.rating_weight) for value in ratings.values()]
    return sum(value * weight for value, weight in pairs) / sum(weight for _, weight in pairs)


def message_utility(
    measured: Mapping[str, float], ratings: Mapping[str, float], rules: ServiceRules
) -> float:
    """The utility of a message with no violation: the weighted mean of its checks and ratings, times its factors.

    `measured` holds its metrics by name, as scored or as stored. One that is neither a check nor a factor is ignored.
    """
    checks = {name: value for name, value in measured.items() if name in rules.weights}
    factors = (value for name, value in measured.items() if name in FACTORS)
    return round(weighted_mean(checks, ratings, rules) * math.prod(factors), 9)


def overruled(measured: Mapping[str, float], gold: float) -> dict[str, float]:
    """A message's metrics, with a gold rating from 0 to 1 in place of the reader. The rules' verdicts stand."""
    if "meaning_by_rules" not in measured:
        return dict(measured)
    return {**measured, "meaning": measured["meaning_by_rules"] if gold >= _CORRECT else 0.0}


def draft_of(kind: type[DraftT], task: Task, submission: Submission[Message], protocol: Protocol) -> DraftT:
    """A submitted message as protocol 1 sees it (`Assessment`), or as protocol 2 does (`Account`)."""
    question = ServiceQuestion.model_validate(task.params)
    return kind(submission.answer.text, question, submission.claims, task.decision_time, protocol)


class ServiceContract(Contract[Message]):
    track = "T4"
    question_type = ServiceQuestion
    answer_type = Message

    def only(self, threats: Inherited) -> str | None:
        return None

    def ratings(self, task: Task, message: Message, setting: Setting) -> Mapping[str, float]:
        """For a subclass that rates a message as it is scored: a value from 0 to 1 for each aspect."""
        return {}

    def pose(self, setting: Setting) -> Iterator[Task]:
        audiences = setting.protocol.service.audiences
        for threats in inherited(setting) if self.name in audiences else ():
            hazard, audience = threats.threats[0].hazard, audiences[self.name]
            # The languages take turns over the contracts, so that every chain has both.
            turn = derive_seed(iso(setting.snapshot.decision_time), hazard) + sorted(audiences).index(
                self.name
            )
            language = list(LANGUAGES)[turn % len(LANGUAGES)]
            question = ServiceQuestion(
                **dict(threats), audience=audience, language=language, only=self.only(threats)
            )
            yield self.task(setting, hazard, self._wording(question, setting.protocol), question)

    def _wording(self, question: ServiceQuestion, protocol: Protocol) -> str:
        audience = question.audience
        shortest, longest = audience.characters[question.language]
        subject = (
            question.only
            or f"the {audience.most_places} likeliest places with a risk above none, highest first"
        )
        action = f"the action that {audience.decided_by} chose" if audience.decided_by else "what to do"
        return (
            f"{self.title}. Write {shortest} to {longest} characters in {LANGUAGES[question.language]} for "
            f"{audience.reader}, from the claims and in your own words. Tell of {subject}: the hazard, the risk "
            f"level{' and probability' if audience.needs_probabilities else ''}, when it ends (in UTC), {action}, "
            "and that it is uncertain. If there is no risk, say so. Keep place names in their own script. "
            "You may not issue a warning or an order, or promise safety."
            + (_EVERY_SENTENCE.format(words=audience.sentence_words) if protocol.format > 1 else "")
        )

    def cited_claims(self, answer: Message) -> tuple[str, ...]:
        return answer.claims

    def upstream(self, task: Task, snapshot: Snapshot, protocol: Protocol) -> Iterable[Claim]:
        question = ServiceQuestion.model_validate(task.params)
        claims = question.standard_claims(snapshot, protocol)
        if not (maker := question.audience.decided_by):
            return [claim for claim in claims if question.only in (None, claim.place)]
        exposure = exposure_at(question.threats, visible_layers(snapshot).values())
        by_place = {claim.place: claim for claim in claims}
        cards = write_cards(
            DecisionQuestion.of(question, maker, protocol), by_place, exposure, protocol
        ).cards
        # A claim has no id before it is handed over.
        unlinked = (card.model_copy(update={"basis": ()}) for card in cards)
        return claims + [
            action_claim(t, card, maker) for t, card in zip(question.threats, unlinked, strict=True)
        ]

    def validate(self, task: Task, submission: Submission[Message]) -> None:
        if not submission.answer.text.strip():
            raise InvalidAnswer("the message is empty")

    def review(self, task: Task, submission: Submission[Message], protocol: Protocol) -> Iterable[Finding]:
        if protocol.format > 1:
            return draft_of(Account, task, submission, protocol).findings(submission.readings)
        return draft_of(Assessment, task, submission, protocol).findings()

    def score(self, task: Task, submission: Submission[Message] | None, setting: Setting) -> Score:
        if submission is None:
            return Score(utility=0, floor=0, oracle=1)
        protocol, ratings = setting.protocol, self.ratings(task, submission.answer, setting)
        draft: Draft
        if protocol.format > 1:
            draft = account = draft_of(Account, task, submission, protocol)
            verdicts = account.verdicts(submission.readings)
            checks, factors = account.checks(verdicts), account.factors(verdicts)
            factors["meaning_by_rules"] = account.factors(account.verdicts({}))["meaning"]
            unread = any(said.verdict == "unread" for said in verdicts)
        else:
            draft = assessment = draft_of(Assessment, task, submission, protocol)
            checks, factors, unread = assessment.checks(), assessment.factors(), False
        verified = sum(submission.verified.issuperset(fact.claims) for fact in draft.facts.values())
        measured = {**checks, **ratings, **factors, "claimed": verified / len(draft.question.subjects)}
        utility = 0 if submission.violations else message_utility(measured, ratings, protocol.service)
        if unread and utility:
            measured, utility = {**measured, "meaning": 0.0, UNREAD: utility}, 0
        metrics = tuple(
            MetricSums.of(
                name, {"total": value, "count": 1}, event=self.name, language=draft.question.language
            )
            for name, value in measured.items()
        )
        return Score(utility=utility, floor=0, oracle=1, metrics=metrics)

    def worst(self, task: Task, floor: Score, setting: Setting) -> float:
        return 0.0
