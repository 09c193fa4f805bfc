"""What is wrong with a draft, and the most of it that can be handed in when time runs out."""

from collections.abc import Iterator

import numpy as np

from agentrun.episode.engine import Episode
from annotation.desk.drafts import Draft, drawn_grid, form_of
from benchmark.contracts.errors import Refusal
from benchmark.presentation.distributions import LEVELS
from benchmark.presentation.words import percent, words
from benchmark.tracks.decision.cards import DecisionQuestion
from benchmark.tracks.nowcast.drawing import Contour
from benchmark.tracks.short_term.targets import targets_in
from benchmark.tracks.threats import ThreatQuestion


def problem_of(episode: Episode, draft: Draft) -> str:
    """What the person must put right before the draft can be sealed. Being unfinished is no problem."""
    task = episode.work.task
    for field, typed in draft.unreadable.items():
        return f"{field} cannot be “{typed}”"
    if form_of(task) == "drawing":
        return _fault_of_drawing(episode, draft)
    if form_of(task) == "cards":
        maker = task.asked(DecisionQuestion).maker
        used = sum(option.resources for action in draft.actions.values() if (option := maker.option(action)))
        if used > maker.resources:
            return f"these actions take {used} units of staff, and there are {maker.resources}"
    return ""


def _fault_of_drawing(episode: Episode, draft: Draft) -> str:
    try:
        drawn_grid(episode, draft)
    except Refusal as refusal:
        return str(refusal).partition(": ")[0]
    return ""


def closed(draft: Draft) -> Draft:
    """With the contour that is still being drawn closed, if it has three corners."""
    unclosed = draft.unclosed
    last = [Contour(**dict(unclosed))] if unclosed and len(unclosed.ring) >= 3 else []
    return draft.model_copy(update={"contours": (*draft.contours, *last), "unclosed": None})


def mended(episode: Episode, draft: Draft) -> tuple[Draft, list[str]]:
    """The valid part of a draft, and a sentence for each thing that was left out or filled in."""
    notes = [f"{field} was “{typed}”, which could not be used." for field, typed in draft.unreadable.items()]
    if draft.unclosed and draft.unclosed.ring:
        enough = len(draft.unclosed.ring) >= 3
        notes.append(
            f"The contour that you were drawing was {'closed for you' if enough else 'too short to keep'}."
        )
    draft = closed(draft).model_copy(update={"unreadable": {}})
    mend = {"drawing": _contours, "threats": _chances, "distribution": _quantiles, "cards": _actions}.get(
        form_of(episode.work.task)
    )
    for changes, note in mend(episode, draft) if mend else ():
        draft = draft.model_copy(update=changes)
        notes.append(note)
    return draft, notes


_Mends = Iterator[tuple[dict[str, object], str]]


def _contours(episode: Episode, draft: Draft) -> _Mends:
    """Keeps each contour that fits those kept before it."""
    if not _fault_of_drawing(episode, draft):
        return
    kept: list[Contour] = []
    left_out = []
    for number, contour in enumerate(draft.contours, 1):
        if _fault_of_drawing(episode, draft.model_copy(update={"contours": (*kept, contour)})):
            left_out.append(f"{number} ({percent(contour.probability)})")
        else:
            kept.append(contour)
    note = f"Left out for crossing itself or another: contour {', '.join(left_out)}. Kept: {len(kept)}."
    yield {"contours": tuple(kept)}, note


def _chances(episode: Episode, draft: Draft) -> _Mends:
    threats = episode.work.task.asked(ThreatQuestion).threats
    blank = {
        threat.place: threat.climatology for threat in threats if threat.place not in draft.probabilities
    }
    if blank and draft.probabilities and not draft.artifact:
        note = f"These places had no chance, and got the usual one: {'; '.join(blank)}."
        yield {"probabilities": draft.probabilities | blank}, note


def _quantiles(episode: Episode, draft: Draft) -> _Mends:
    def sound(cell: list[float | None]) -> bool:
        given = [value for value in cell if value is not None]
        return len(given) == len(LEVELS) and given == sorted(given)

    unsound = sum(not sound(cell) for row in draft.quantiles for cell in row)
    if unsound and not draft.artifact:
        usual = np.quantile(targets_in(episode.work.task.params).climatology, LEVELS).tolist()
        filled = [[cell if sound(cell) else usual for cell in row] for row in draft.quantiles]
        yield {"quantiles": filled}, f"Rows that lacked three rising values got climatology's: {unsound}."


def _actions(episode: Episode, draft: Draft) -> _Mends:
    maker, kept = episode.work.task.asked(DecisionQuestion).maker, dict(draft.actions)
    left = maker.resources
    for place, action in draft.actions.items():
        needed = option.resources if (option := maker.option(action)) else 0
        if needed <= left:
            left -= needed
        else:
            del kept[place]
            yield {"actions": dict(kept)}, f"No staff was left for “{words(action)}” at {place}, so it waits."
