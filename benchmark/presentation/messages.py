"""T4: a message that passes the claims on."""

from functools import cached_property
from typing import Any

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import UNREAD, Score
from benchmark.displays.places import Place
from benchmark.presentation.base import Column, Table, measures
from benchmark.presentation.threats import AboutThreats
from benchmark.presentation.words import percent, sentence, words
from benchmark.tracks.contract import Setting, Submission
from benchmark.tracks.service.briefing import Fact, ServiceQuestion, facts_of, worth_telling
from benchmark.tracks.service.telling import LANGUAGES

_FAILURES = {
    "numbers": "A probability is missing or wrong",
    "places": "A place is missing, or should not be there",
    "times": "It does not say clearly when the threat ends",
    "risk_level": "A risk level is missing or wrong",
    "action": "It does not say what to do",
    "uncertainty": "It does not say that this is uncertain",
    "salience": "It should name the hazard, and lead with the highest risk",
    "readability": "Its sentences are too long",
    "length": "It is too short or too long",
    "informative": "It tells of neither a threatened place with its hazard, nor that there is no risk",
    "language": "It is not in the language that was asked for",
    "unpadded": "It repeats itself",
    "unstuffed": "It strings key words together",
    "own_words": "It copies the claims' wording",
    "claimed": "Some places have no verified claim",
    "meaning": "A sentence is faulty or doubtful",
}


class MessagePresentation(AboutThreats):
    form, row_heading, truth_heading = "message", "Asked for", "What it had to say"

    @cached_property
    def asked(self) -> ServiceQuestion:
        return self.task.asked(ServiceQuestion)

    def facts(self) -> list[Fact]:
        """The protocol matters only to a claim with no risk level of its own."""
        return facts_of(self.asked, self.claims, Protocol())

    def question(self) -> str:
        asked, audience = self.asked, self.asked.audience
        shortest, longest = audience.characters[asked.language]
        places = asked.only or f"the {audience.most_places} likeliest places with any risk, highest first"
        return (
            f"Write {shortest} to {longest} characters in {LANGUAGES[asked.language]} for {audience.reader}. "
            f"The threat is {self.hazard(asked.only or 'each place')}. Tell of {places}: the hazard, the risk "
            f"level{' and chance' * audience.needs_probabilities}, when it ends, "
            f"{'the action that was chosen' if audience.decided_by else 'what to do'}, and that it is uncertain. "
            "If there is no risk, say so."
        )

    def rows(self) -> Column:
        return ["The message"]

    def places(self) -> list[Place]:
        return [place for place in super().places() if self.asked.only in (None, place.name)]

    def terms(self) -> Table:
        decided = bool(self.asked.audience.decided_by)
        rows = [
            [fact.threat.place, sentence(fact.level), percent(fact.probability)]
            + [sentence(words(fact.action or "none chosen"))] * decided
            for fact in self.facts()
        ]
        caption = "The claims to pass on" if rows else "There is no claim to pass on."
        return Table(caption, ["Place", "Risk level", "Chance"] + ["Action"] * decided, rows)

    def answer(self, submission: Submission[Any]) -> Column:
        return [submission.answer.text]

    def truth(self, setting: Setting) -> Column:
        due = worth_telling(facts_of(self.asked, self.claims, setting.protocol), self.asked.audience)
        told = "; ".join(
            f"{fact.threat.place}: {fact.level} risk, {percent(fact.probability)}"
            + (f", {words(fact.action)}" if fact.action else "")
            for fact in due
        )
        hazard, end = words(self.task.hazard), self.clock.time(self.ends_at())
        return [f"{sentence(hazard)} until {end}. {told}." if due else f"No risk of {hazard} until {end}."]

    def shortfalls(self, submission: Submission[Any], score: Score, setting: Setting) -> list[str]:
        measured = measures(score)
        failures = dict(_FAILURES)
        if UNREAD in measured:
            failures["meaning"] = "No reader is installed to check its meaning, so this is only a lower bound"
        return [
            f"{failures[name]} ({value:.0%} of this check's credit)."
            for name, value in sorted(measured.items(), key=lambda pair: pair[1])
            if name in failures and value < 0.995
        ]
