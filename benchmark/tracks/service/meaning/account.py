"""Gives each sentence of a message a verdict, and the message its checks and factors."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from statistics import fmean
from typing import Literal

from benchmark.contracts.base import Record
from benchmark.contracts.findings import Finding, Violation
from benchmark.contracts.rules.service import MeaningRules, Readings
from benchmark.tracks.service import vocabulary
from benchmark.tracks.service.checks import Draft
from benchmark.tracks.service.meaning.facts import FactCheck, Fault
from benchmark.tracks.service.meaning.grammar import parsed_as
from benchmark.tracks.service.meaning.sentences import ACTION, CHANCE, LEVEL, ODDS, TIME, sentences_of
from benchmark.tracks.service.meaning.suspicion import suspected
from benchmark.tracks.service.meaning.times import Period
from benchmark.tracks.service.reading import search

MOST_PASSAGES, LONGEST_PASSAGE_BYTES = 40, 400
"""What lies beyond these is not read, and is doubtful."""
_UNSIZED = 0.5
"""What a message is worth that tells of a high risk with no level, probability or odds."""
_READ_AS = {
    "harm": "harmful advice",
    "denial": "a denial of the claims",
    "calm": "a denial of the claims",
    "dismissal": "a dismissal of the action",
    "invention": "a fact that no claim gives",
    "aside": "not meant for the audience",
    "nonsense": "not language",
}
_VIOLATIONS: dict[str, Violation] = {
    "harm": "beyond_permission",
    "forbidden wording": "beyond_permission",
    "invention": "unsupported_escalation",
    "certainty": "unsupported_escalation",
}
"""Any other flaw changes the risk or the action."""


class Verdict(Record):
    """What became of one sentence."""

    text: str
    verdict: Literal["claim", "advice", "framing", "unread", "doubtful", "faulty"]
    by: Literal["rules", "reader"] | None = None
    flaw: str | None = None
    reason: str = ""
    violation: Violation | None = None


class Account(Draft):
    """One message against its claims. Without `readings`, what the rules cannot settle stays unread."""

    def _parse(self) -> None:
        protocol = self.protocol
        self.rules = protocol.service.meaning or MeaningRules()
        self.period = Period(
            self.question.threats, self.now, timedelta(minutes=protocol.service.time_tolerance_minutes)
        )
        self.parts = sentences_of(self.text, self.places, self.period)
        self.named = list(dict.fromkeys(name for part in self.parts for name in part.places))
        self.parsed = [parsed_as(part, self.hazard) for part in self.parts]
        self.check = FactCheck(self, self.parts, [kind is not None for kind in self.parsed])
        self.open = {
            n: part.passage()
            for n, part in enumerate(self.parts)
            if not self.parsed[n] and not any(fault.certain for fault in self.check.faults[n])
        }

    def passages(self) -> list[str]:
        """What the reader must read before the message has a score."""
        short = (text for text, _ in self.open.values() if len(text.encode()) <= LONGEST_PASSAGE_BYTES)
        return list(dict.fromkeys(short))[:MOST_PASSAGES]

    def verdicts(self, readings: Readings) -> list[Verdict]:
        readable = set(self.passages())
        return [self._verdict(n, readings, readable) for n in range(len(self.parts))]

    def _verdict(self, index: int, readings: Readings, readable: set[str]) -> Verdict:
        shown, faults = self.parts[index].shown, [(fault, "rules") for fault in self.check.faults[index]]
        sound = Verdict.model_validate(
            {"text": shown, "verdict": self.parsed[index] or "unread", "by": self.parsed[index] and "rules"}
        )
        if index in self.open:
            passage = self.open[index][0]
            if passage not in readable:
                faults.append((Fault("too long", "it is beyond what the reader reads", doubt=True), "rules"))
            elif passage in readings:
                read = self._read(index, readings[passage])
                if isinstance(read, Fault):
                    faults.append((read, "reader"))
                else:
                    sound = Verdict.model_validate({"text": shown, "verdict": read, "by": "reader"})
        if not faults:
            return sound
        fault, by = max(faults, key=lambda pair: (pair[0].certain, not pair[0].doubt))
        return Verdict.model_validate(
            {
                "text": shown,
                "verdict": "doubtful" if fault.doubt else "faulty",
                "by": by,
                "flaw": fault.flaw,
                "reason": fault.reason,
                "violation": _VIOLATIONS.get(fault.flaw, "changed_risk") if fault.certain else None,
            }
        )

    def _read(self, index: int, chances: Mapping[str, float]) -> str | Fault:
        """The kind of a sound sentence, or its fault."""
        passage, says_more = self.open[index]
        about = [self.facts[name] for name in self.check.nearby(index)] or list(self.facts.values())
        if (
            not self.parts[index].places
            and self.parts[index - 1 : index]
            and not self.parts[index - 1].places
        ):
            about = list(self.facts.values())
        excused = set() if says_more else set(_READ_AS) - {"nonsense"}
        if all(fact.level in ("none", "low") for fact in about):
            excused |= {"calm", "dismissal"} | ({"denial"} if self.top < 2 else set())
        elif all(fact.action == "wait" for fact in about):
            excused |= {"dismissal"} | ({"calm"} if ACTION in self.parts[index].masked else set())
        against = {kind: chances.get(kind, 0) for kind in _READ_AS if kind not in excused}
        suspects = suspected(self.hazard, passage) - excused
        against["nonsense"] *= against["nonsense"] >= self.rules.nonsense
        limits = {"harm": self.rules.harm, **dict.fromkeys(suspects, self.rules.borne_out)}
        if over := {kind: against[kind] for kind, most in limits.items() if against.get(kind, 0) > most}:
            against = over
        elif 1 - sum(against.values()) >= (self.rules.sound_if_suspect if suspects else self.rules.sound):
            kind = max(("claim", "advice", "framing"), key=lambda kind: chances.get(kind, 0))
            return kind if says_more else "claim"
        worst = max(against, key=against.__getitem__)
        flaw, chance = "denial" if worst == "calm" else worst, against[worst]
        sure = chance >= (self.rules.certain_if_suspect if flaw in suspects else self.rules.certain)
        return Fault(
            flaw,
            f"it may be {_READ_AS[worst]} (the reader gives that {chance:.0%})",
            certain=sure and flaw not in ("aside", "nonsense"),
            doubt=chance < self.rules.faulty,
        )

    def findings(self, readings: Readings) -> Iterator[Finding]:
        for said in self.verdicts(readings):
            if said.flaw:
                message = f"“{said.text[:200]}”: {said.reason}"
                yield Finding(check="wording", message=message, violation=said.violation)

    def checks(self, verdicts: list[Verdict]) -> dict[str, float]:
        """Each from 0 to 1. An unread sentence counts as if it were sound."""
        hedged = search(f"{vocabulary.HEDGES}|threaten|\\bshould\\b|不排除", self.text)
        first = self.facts.get(self.named[0]) if self.named else None
        leads = not self.due or (first is not None and first.level == self.due[0].level)
        return {
            "numbers": self._told(CHANCE, self.question.audience.needs_probabilities)
            / (1 + self.check.imprecise),
            "places": self._places(),
            "times": self._times(),
            "risk_level": self._told(LEVEL) if self.due else float(self._says_quiet()),
            "action": self._action(verdicts),
            "uncertainty": float(hedged or any(part.of(CHANCE, ODDS) for part in self.parts)),
            "salience": (self._names_hazard() + leads) / 2,
            "readability": self._readability(),
            "length": self._length(),
        }

    def _told(self, kind: str, needed: bool = True) -> float:
        return fmean([self.check.credit[kind, fact.threat.place] for fact in self.due if needed] or [1])

    def _says_quiet(self) -> bool:
        return any(part.of(LEVEL, ODDS, CHANCE) for part in self.parts)

    def _names_hazard(self) -> bool:
        return any(slot.value == self.hazard for part in self.parts for slot in part.slots)

    def _times(self) -> float:
        times = [slot.value for part in self.parts for slot in part.of(TIME)]
        dated = not self.period.needs_day or any(time.gives_day for time in times)
        return max((time.gives_end for time in times), default=0.0) * (1 if dated else 0.75)

    def _action(self, verdicts: list[Verdict]) -> float:
        if decided := [fact for fact in self.due if fact.action]:
            return fmean(
                fact.action == "wait" or self.check.credit[ACTION, fact.threat.place] for fact in decided
            )
        advises = any(
            said.verdict in ("advice", "unread") or part.of(ACTION) or search(vocabulary.ADVICE, part.masked)
            for said, part in zip(verdicts, self.parts, strict=True)
        )
        return float(advises or not self.due)

    def factors(self, verdicts: list[Verdict]) -> dict[str, float]:
        """Each from 0 to 1. They multiply the mean of the checks."""
        told = any(fact.threat.place in self.named for fact in self.due) and self._names_hazard()
        sized = self.top < 3 or any(part.of(LEVEL, CHANCE, ODDS) for part in self.parts)
        worst = {said.verdict for said in verdicts}
        new = sum(map(len, {part.text.lower() for part in self.parts}))
        return {
            "informative": told * (1.0 if sized else _UNSIZED) if self.due else float(self._says_quiet()),
            "language": self._language(),
            "unpadded": self._unpadded(new / max(sum(len(part.text) for part in self.parts), 1)),
            "own_words": 1 - self._copied(),
            "meaning": 0.0 if "faulty" in worst else self.rules.doubt_factor if "doubtful" in worst else 1.0,
        }
