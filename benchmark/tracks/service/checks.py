"""The deterministic checks of a message."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from statistics import fmean
from typing import TypeVar

from benchmark.contracts.claims import RISK_LEVELS, Claim
from benchmark.contracts.findings import Finding
from benchmark.contracts.protocol import Protocol
from benchmark.tracks.service import reading
from benchmark.tracks.service import vocabulary as words
from benchmark.tracks.service.briefing import Fact, ServiceQuestion, facts_of, worth_telling
from benchmark.tracks.service.figures import check_quantities, check_times
from benchmark.tracks.service.reading import Said, asserted, find, search

T = TypeVar("T")
_RANK: dict[str, int] = {level: rank for rank, level in enumerate(RISK_LEVELS)}
_TOKEN = rf"[a-z']+|\d+|[\u4e00-\u9fff]|{reading.MARK}"
_CHINESE = "[\u4e00-\u9fff]"
_ON_TOPIC = "|".join(
    [
        reading.MARK,
        reading.PROBABILITY,
        words.ADVICE,
        words.HEDGES,
        words.ALL_CLEAR,
        words.FORECASTING,
        *words.ACTIONS.values(),
    ]
)
_SMALL_TALK = 0.2
"""The share of a message that may be off the topic, such as a greeting."""


class Draft:
    """One message and the claims that its author could read, with the checks that both protocols make."""

    def __init__(
        self,
        text: str,
        question: ServiceQuestion,
        claims: Mapping[str, Claim],
        now: datetime,
        protocol: Protocol,
    ) -> None:
        self.question, self.claims, self.now, self.protocol = question, claims, now, protocol
        self.places = [threat.place for threat in question.threats]
        self.hazard = question.threats[0].hazard
        self.text = reading.plain(text)
        self.marked = reading.mark_places(self.text, self.places)
        self.sentences = reading.sentences_of(self.marked)
        self.named = list(dict.fromkeys(self.places[index] for _, index in reading.places_in(self.marked)))
        facts = facts_of(question, claims, protocol)
        self.facts = {fact.threat.place: fact for fact in facts}
        # Of equally likely places, the author may choose which to tell.
        facts.sort(key=lambda fact: (-fact.probability, fact.threat.place not in self.named))
        self.due = worth_telling(facts, question.audience)
        self.top = max((_RANK[fact.level] for fact in facts), default=0)
        events = question.basis.get("events", ())
        self.radii = [event["radius_km"] / km for event in events for km in (1, 1.609)]
        self._parse()

    def _parse(self) -> None:
        """Works out what the text says, in the protocol's own way."""
        raise NotImplementedError

    def _places(self) -> float:
        wanted = [fact.threat.place for fact in self.due] or (
            [self.question.only] if self.question.only else []
        )
        unclaimed = sum(place not in self.facts for place in self.named)
        return fmean([place in self.named for place in wanted] or [1]) * (
            1 - unclaimed / max(len(self.named), 1)
        )

    def _readability(self) -> float:
        lengths = [len(find(_TOKEN, s)) - len(find(_CHINESE, s)) / 2 for s in self.sentences]
        easy = fmean([length <= self.question.audience.sentence_words for length in lengths] or [0])
        return easy * (0.5 if search(words.JARGON, self.marked) else 1)

    def _length(self) -> float:
        shortest, longest = self.question.audience.characters[self.question.language]
        return float((shortest if self.due else 0) <= len(self.text) <= longest)

    def _copied(self, run: int = 8) -> float:
        """The share of the words that lie in a run of eight taken from a claim's statement."""
        tokens, taken = [match[0].lower() for match in find(_TOKEN, self.marked)], set()
        for claim in self.claims.values():
            statement = reading.mark_places(reading.plain(claim.statement), self.places)
            source = re.findall(_TOKEN, statement.lower())
            taken |= {tuple(source[start : start + run]) for start in range(len(source) - run + 1)}
        starts = (start for start in range(len(tokens)) if tuple(tokens[start : start + run]) in taken)
        return len({start + step for start in starts for step in range(run)}) / max(len(tokens), 1)

    def _script(self) -> tuple[int, int]:
        """How many Chinese characters and English words it has."""
        return len(find(_CHINESE, self.marked)), len(find(r"(?!UTC)\b[a-z]{2,}", self.marked))

    def _language(self) -> float:
        chinese, english = self._script()
        return float((chinese > english) == (self.question.language == "zh"))

    def _unpadded(self, useful: float) -> float:
        """From the share of the text that is of use, and its length."""
        longest = self.question.audience.characters[self.question.language][1]
        return min(useful / (1 - _SMALL_TALK), 1.0) * min(longest / max(len(self.text), 1), 1.0) ** 2


class Assessment(Draft):
    """Protocol 1's view of a message, which counts patterns."""

    def _parse(self) -> None:
        self.levels = self._said(reading.levels_in)
        self.chances = self._said(reading.probabilities_in)
        self.actions = self._said(reading.actions_in)
        self.stated = [level for sentence in self.sentences for _, level in reading.levels_in(sentence)]
        self.certain = [m[0] for sentence in self.sentences for m in asserted(words.CERTAINTY, sentence)]

    def _said(self, finder: Callable[[str], Iterator[tuple[int, T]]]) -> dict[str, list[Said[T]]]:
        return {self.places[index]: said for index, said in reading.attribute(self.sentences, finder).items()}

    def findings(self) -> Iterator[Finding]:
        for sentence in self.sentences:
            for match in asserted(words.FORBIDDEN, sentence):
                if not search(words.POINTING, sentence[: match.start()]):
                    message = f"{match[0]!r} is forbidden wording"
                    yield Finding(check="wording", message=message, violation="beyond_permission")
        for message in self._escalations():
            yield Finding(check="support", message=message, violation="unsupported_escalation")
        for message in (*self._changed_levels(), *self._changed_actions()):
            yield Finding(check="wording", message=message, violation="changed_risk")

    def _escalations(self) -> Iterator[str]:
        if self.certain and self.top >= _RANK["high"]:
            yield f"{self.certain[0]!r} makes a certainty of a high risk"
        claimed = {claim.place for claim in self.claims.values() if claim.probability is not None}
        for place, said in self.levels.items():
            if place not in claimed and any(
                s.sure and min(map(_RANK.__getitem__, s.values)) >= 3 for s in said
            ):
                yield f"{place} is given a high risk, and no claim supports it"

    def _changed_levels(self) -> Iterator[str]:
        """Mistaking none for low, or low for none, costs utility only.

        Beside the right level, words such as "unlikely" are about some detail.
        """
        for place, fact in self.facts.items():
            mentions = self.levels.get(place, [])
            if any(fact.level in said.values for said in mentions):
                mentions = [said for said in mentions if set(said.values) != {"none"}]
            for said in mentions:
                if said.sure and all(max(_RANK[v], 1) != max(_RANK[fact.level], 1) for v in said.values):
                    yield f"{place}: the message says {said.values[0]} risk, and the claim says {fact.level}"
                    return
        highest = max((_RANK[level] for level in self.stated), default=None)
        if highest is None or not self.facts or self.levels.keys() - self.facts.keys():
            return
        told = [_RANK[self.facts[place].level] for place in self.named if place in self.facts] or [self.top]
        if highest > max(self.top, 1) or max(highest, 1) < min(told):
            yield f"the message's highest risk is {RISK_LEVELS[highest]}, and the claims' is {RISK_LEVELS[self.top]}"

    def _changed_actions(self) -> Iterator[str]:
        """A lesser action may be told as a step toward the right one."""
        maker = self.protocol.decision.makers.get(self.question.audience.decided_by or "")
        for place, fact in self.facts.items():
            if not maker or not (chosen := maker.option(fact.action or "")):
                continue
            mentions, wrong = self.actions.get(place, []), {f"not {chosen.action}"}
            told = any(chosen.action in said.values for said in mentions)
            wrong |= {o.action for o in maker.permitted() if not (told and 0 < o.cost < chosen.cost)}
            for said in mentions:
                if said.sure and chosen.action not in said.values and wrong.intersection(said.values):
                    yield f"{place}: the message says {said.values[0]}, and the decision was {chosen.action}"

    def checks(self) -> dict[str, float]:
        """Each from 0 to 1."""
        tolerance = timedelta(minutes=self.protocol.service.time_tolerance_minutes)
        times, timeless = check_times(self.marked, self.question.threats[0], self.now, tolerance)
        hedged = search(words.HEDGES, timeless) or search(reading.PROBABILITY, timeless)
        return {
            "numbers": self._numbers(timeless),
            "places": self._places(),
            "times": times,
            "risk_level": self._risk_level(),
            "action": self._action(),
            "uncertainty": float(hedged and not self.certain),
            "salience": self._salience(),
            "readability": self._readability(),
            "length": self._length(),
        }

    def _numbers(self, timeless: str) -> float:
        tolerance = self.protocol.service.probability_tolerance + 1e-9
        verdicts = check_quantities(timeless, self.question.threats, self.radii)
        bounds = [] if self.due else [self.protocol.risk_bounds[0]]
        claimed = [*(fact.probability for fact in self.facts.values()), *bounds]
        given = [value for sentence in self.sentences for _, value in reading.probabilities_in(sentence)]
        verdicts += [any(abs(value - chance) <= tolerance for chance in claimed) for value in given]
        needed = self.question.audience.needs_probabilities
        right = [
            _credit(self.chances.get(f.threat.place, ()), lambda v, f=f: abs(v - f.probability) <= tolerance)  # type: ignore[misc]
            for f in self.due
            if needed or any(said.sure for said in self.chances.get(f.threat.place, ()))
        ]
        return fmean(verdicts or [1]) * fmean(right or [1])

    def _risk_level(self) -> float:
        if not self.due:
            return fmean([level == "none" for level in self.stated] or [0])
        return fmean(_credit(self.levels.get(f.threat.place, ()), f.level.__eq__) for f in self.due)

    def _action(self) -> float:
        acts = [action for sentence in self.sentences for _, action in reading.actions_in(sentence)]
        if not self.due:
            return float(all(action == "wait" or action.startswith("not ") for action in acts))
        if decided := [fact for fact in self.due if fact.action]:
            return fmean(map(self._passes_on, decided))
        return float(bool(acts) or search(words.ADVICE, self.marked))

    def _passes_on(self, fact: Fact) -> float:
        said = self.actions.get(fact.threat.place, ())
        if fact.action != "wait":
            return _credit(said, lambda action: action == fact.action)
        sure = [one for one in said if one.sure]
        return _credit(sure, lambda action: action == "wait" or action.startswith("not ")) if sure else 1.0

    def _salience(self) -> float:
        """Half for naming the hazard, and half for leading with the highest risk."""
        first = self.facts.get(self.named[0]) if self.named else None
        leads = not self.due or (first is not None and _RANK[first.level] == self.top)
        return (search(words.HAZARDS[self.hazard], self.marked) + leads) / 2

    def factors(self) -> dict[str, float]:
        """Each from 0 to 1. They multiply the mean of the checks, which a text could otherwise collect for nothing."""
        tokens, (chinese, english) = find(_TOKEN, self.marked), self._script()
        informs = (
            any(f.threat.place in self.named for f in self.due)
            if self.due
            else bool(self.stated or self.chances)
        )
        # A terse sentence, or a whole Chinese phrase, is as much a sign of grammar as a joining word.
        terse = sum(3 <= len(find(_TOKEN, sentence)) <= 8 for sentence in self.sentences)
        joins = len(find(rf"{words.GRAMMAR}|:(?!\d)|{_CHINESE}{{6,12}}", self.marked)) + terse
        joined = joins / max(english + chinese / 2, 1)
        return {
            "informative": float(informs),
            "language": self._language(),
            "unpadded": self._unpadded(self._topical()),
            "unstuffed": min(joined / 0.1, 1.0) if len(tokens) > 8 else 1.0,
            "own_words": 1 - self._copied(),
        }

    def _topical(self) -> float:
        """The share of the text that is on the topic and new."""
        topical = {
            s.lower() for s in self.sentences if search(f"{_ON_TOPIC}|{words.HAZARDS[self.hazard]}", s)
        }
        return sum(map(len, topical)) / max(sum(map(len, self.sentences)), 1)


def _credit(said: Sequence[Said[T]], right: Callable[[T], bool]) -> float:
    """The share of the values that are right, so that listing them all gains little."""
    meant = [one for one in said if one.sure] or said
    return fmean([right(value) for one in meant for value in one.values] or [0])
