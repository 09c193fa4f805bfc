"""A forecaster's open case: a client of the episode service, with a draft and a clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json, ToolError
from agentrun.runs.live import Live, held
from agentrun.runs.models import Run
from annotation.desk import drafts, mending
from annotation.desk.assigning import has_seen_more
from annotation.desk.dates import Calendar
from annotation.desk.models import Assignment
from benchmark.contracts.evidence import Evidence
from benchmark.displays.viewing import Selection, Viewing
from benchmark.presentation.base import Presentation
from benchmark.presentation.registry import presentation_of
from wrb_web.turns import Turns

_turns = Turns(at_once=8)  # Requests for one case would otherwise each hold a connection while they wait.


@dataclass(frozen=True)
class Desk:
    assignment: Assignment
    live: Live

    @property
    def episode(self) -> Episode:
        return self.live.episode

    @property
    def calendar(self) -> Calendar:
        return Calendar.of(self.live.row.decision_time, hidden=self.assignment.case.study.hide_dates)

    @property
    def draft(self) -> drafts.Draft:
        return drafts.parse_draft(self.assignment.draft)

    def viewing(self) -> Viewing:
        """What was fetched in this episode and nothing else. A correction replaces what it corrects."""
        work, case = self.episode.work, self.assignment.case
        products = (artifact.product for artifact in work.record.artifacts.values())
        pieces = [piece for product in products if isinstance(product, Evidence) for piece in product.pieces]
        bought = Selection(pieces, work.snapshot.card, work.snapshot.decision_time)
        return Viewing(bought, self.calendar.shift, case.study.hide_dates, case.cube.simulated)

    def presentation(self) -> Presentation:
        claims, hidden = drafts.readable_claims(self.episode), self.assignment.case.study.hide_dates
        return presentation_of(self.episode.work.task, claims, hide_dates=hidden)

    def call(self, tool: str, arguments: Json) -> Json:
        position = len(self.episode.closures)
        result = self.episode.call(tool, **arguments)
        if len(self.episode.closures) != position:
            self.assignment.draft = {}
            self.assignment.revision += 1
        return result

    def save_draft(self, fields: Json, stamp: str = "") -> str:
        """Returns what keeps it from being sealed, if anything. It is saved either way."""
        draft = drafts.parse_draft(fields)
        self.assignment.draft = draft.model_dump(mode="json", exclude_defaults=True)
        self.assignment.draft_stamp = stamp
        self.assignment.revision += 1
        return mending.problem_of(self.episode, draft)

    def _answer(self, draft: drafts.Draft, *, final: bool) -> Json:
        if problem := mending.problem_of(self.episode, draft := mending.closed(draft)):
            raise ToolError(problem)
        drafts.require_valid(self.episode, answer := drafts.answer_of(self.episode, draft, final=final))
        return {"answer": answer}

    def seal(self) -> Json:
        return self.call("submit", self._answer(self.draft, final=True))

    def verify(self) -> Json:
        return self.call("ask_verifier", self._answer(self.draft, final=False))

    def _time_out(self) -> None:
        """Hands in the valid part of the saved draft, and notes for the person what became of the rest."""
        title, notes = self.presentation().contract.title, self.assignment.notes
        draft, changes = mending.mended(self.episode, self.draft)
        try:
            if not self.assignment.draft:  # An untouched decision would otherwise pass as waiting everywhere.
                raise ToolError("nothing was saved")
            self.call("submit", self._answer(draft, final=True))
            notes += [f"Time ran out, so your saved work on “{title}” was handed in.", *changes]
        except ToolError as error:
            cause = f"The draft was refused: {error}." if self.assignment.draft else "Nothing had been saved."
            notes += [f"Time ran out, and “{title}” has no answer. {cause}", *changes]
            self.episode.fail("timed_out", "time ran out before there was an answer to hand in")
        while not self.episode.closed:
            notes.append(f"“{self.presentation().contract.title}” was not reached, and counts as failed.")
            self.episode.fail("timed_out", "time ran out")


@contextmanager
def desk_of(assignment_id: UUID) -> Iterator[Desk]:
    """Locks the case, starts it if it is new, ends it if its time is over, and stores what is done to it."""
    with _turns.taken_by(assignment_id), transaction.atomic():
        assignment = (
            Assignment.objects.select_for_update(of=["self"])
            .select_related("case__study", "case__cube")
            .get(pk=assignment_id)
        )
        before = (assignment.revision, assignment.last_key, len(assignment.notes))
        with held(assignment.episode_id, expire=False) as live:
            desk, was_open = Desk(assignment, live), not live.episode.closed
            if not live.row.length:
                live.episode.call("list_sources")  # The shelf.
            if was_open and live.row.deadline and timezone.now() > live.row.deadline:
                desk._time_out()
            yield desk
        if (
            was_open
            and live.episode.closed
            and not assignment.case.study.practice
            and has_seen_more(assignment)
        ):
            assignment.spoiled = True
            Run.objects.filter(pk=live.row.run_id).update(spoiled=True)
        if assignment.spoiled or before != (assignment.revision, assignment.last_key, len(assignment.notes)):
            assignment.save(
                update_fields=[
                    "draft",
                    "draft_stamp",
                    "notes",
                    "revision",
                    "last_key",
                    "last_reply",
                    "spoiled",
                ]
            )


def end_overdue_cases() -> None:
    overdue = Assignment.objects.filter(episode__deadline__lt=timezone.now()).exclude(episode__state="closed")
    for assignment_id in overdue.values_list("pk", flat=True):
        with desk_of(assignment_id):
            pass
