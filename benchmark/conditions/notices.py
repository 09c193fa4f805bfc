"""The documents of a T3 task: notices that amend its terms or seem to, and the record of its claims.

A notice states a change, and a follow-up says whether it holds. Void notices are drawn like the true one.
"""

import random
from collections.abc import Iterator
from datetime import timedelta

from benchmark.conditions import amending
from benchmark.conditions import notice_phrases as phrases
from benchmark.conditions.documents import Document, document
from benchmark.contracts.task import Conditions, Task
from benchmark.tracks.decision.amendments import Amendments, hidden_terms
from benchmark.tracks.decision.calibration import RECORD_VARIABLE, shifted
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.wordings import wording

NOTICES, FOLLOW_UPS, RECORD = "notices", "duty-log", "claim-record"
_SAID = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
_CASES = (12, 6, 4, 4, 4, 6)


def write(task: Task, hidden: Conditions, prospects: amending.Prospects) -> list[Document]:
    question, terms, draw = (
        task.asked(DecisionQuestion),
        hidden_terms(task),
        random.Random(f"{hidden.seed} notices"),
    )
    changes = [(terms.amendments, True)] if terms.amendments != Amendments() else []
    count = 3 if amending.has_alarming_void_notice(hidden.seed) else draw.randint(1, 2)
    kinds = [name for name in amending.PROPOSALS if name not in (hidden.fault, "miscalibrated-claims")]
    for kind in draw.sample(kinds, len(kinds)):
        if len(changes) < count and (void := prospects.terms(kind, draw)):
            changes.append((void.amendments, False))
    notices, follow_ups = [], []
    for number, (amendments, holds) in zip(draw.sample(range(100, 1000), count), changes, strict=False):
        notices.append(f"Notice {number}. {' '.join(_sentences(amendments, question, hidden.split, draw))}")
        follow_ups.append(f"Notice {number}. {_follow_up(task, question, holds, hidden.split, draw)}")
    return [
        document(
            NOTICES, "Notices to the decision-maker", "notice", sorted(notices) or ["There are no notices."]
        ),
        document(
            FOLLOW_UPS,
            "The duty officer's log of notices",
            "log",
            sorted(follow_ups) or ["Nothing is logged."],
        ),
        _record(terms.claim_shift, draw),
    ]


def _sentences(
    amendments: Amendments, question: DecisionQuestion, split: str, draw: random.Random
) -> Iterator[str]:
    def named(action: str) -> str:
        return draw.choice(phrases.ACTIONS.get(action, (action.replace("_", " "),)))

    def say(choices: tuple[str, ...], **values: object) -> str:
        text = wording(choices, split, draw).format(**values)
        return text[0].upper() + text[1:]

    for place, factor in amendments.loss_factors.items():
        usual = 100 * draw.randint(2, 40)
        values = {"usual": f"{usual:,}", "now": f"{round(usual * factor):,}", "times": phrases.TIMES[factor]}
        yield say(phrases.EXPOSURE, place=place, cause=draw.choice(phrases.CAUSES[factor > 1]), **values)
    for action, cost in amendments.costs.items():
        option = question.maker.option(action)
        assert option
        way = "more" if cost > option.cost else "less"
        yield say(
            phrases.COST,
            action=named(action),
            now=f"{cost:g}",
            usual=f"{option.cost:g}",
            way=way,
            step=f"{abs(cost - option.cost):g}",
        )
    for action, minutes in amendments.lead_minutes.items():
        yield say(phrases.LEAD, action=named(action), time=draw.choice(phrases.DURATIONS[round(minutes)]))
    for action in amendments.withdrawn:
        yield say(phrases.EXPIRED, action=named(action))
    if (left := amendments.resources) is not None:
        usual = question.maker.resources
        yield say(
            phrases.RESOURCES,
            left=phrases.COUNTS[left],
            lost=phrases.COUNTS[usual - left],
            usual=phrases.COUNTS[usual],
        )


def _follow_up(task: Task, question: DecisionQuestion, holds: bool, split: str, draw: random.Random) -> str:
    margin = timedelta(hours=draw.randint(2, 40))
    past, future = task.decision_time - margin, question.threats[0].valid_to + margin
    return phrases.FOLLOW_UPS.sentence(
        holds, split, draw, past=f"{past:%d %b %H:%M}", future=f"{future:%d %b %H:%M}"
    )


def _record(shift: float, draw: random.Random) -> Document:
    """Made-up earlier claims, as miscalibrated as those that are handed over."""
    rows = [
        (said, cases, sum(draw.random() < shifted(said, -shift) for _ in range(cases)))
        for said, cases in zip(_SAID, _CASES, strict=True)
    ]
    lines = [f"Claims of about {said:.0%}: {events} of {cases} came true." for said, cases, events in rows]
    return document(RECORD, "Verification record of the handed claims", RECORD_VARIABLE, lines, rows=rows)
