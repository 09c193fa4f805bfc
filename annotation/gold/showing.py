"""All that a rater is shown of an item. Names of systems and the verifier's verdicts are taken out here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agentrun.ledger.events import ClaimEvent
from agentrun.ledger.graph import ClaimGraph, claim_graph
from agentrun.runs.models import Result, StoredEpisode
from annotation.gold.models import Item
from benchmark.contracts.claims import Claim
from benchmark.contracts.memo import Memo
from benchmark.labels.models import Label

if TYPE_CHECKING:
    from benchmark.displays.viewing import Viewing
    from benchmark.presentation.base import Presentation

WITHHELD = "[withheld]"
_MAKERS = r"chatgpt|gpt-?\d|openai|claude|anthropic|gemini|llama|qwen|deepseek|mistral"
_snapshots: Memo[Any] = Memo(8)


@lru_cache(maxsize=32)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    spelled = (
        [re.escape(word) for word in re.split(r"[\W_]+", name) if word]
        for name in sorted(names, key=len, reverse=True)
    )
    anyhow = "|".join(
        [*(r"[\W_]{0,2}".join(words) for words in spelled if words), rf"(?:{_MAKERS})(?:[.-]?[a-z0-9]+)*"]
    )
    return re.compile(rf"(?<![a-z0-9])(?:{anyhow})(?![a-z0-9])", re.IGNORECASE)


def withheld(value: Any, names: Sequence[str]) -> Any:
    """A text or a JSON value without these names, in any case or hyphenation."""
    if isinstance(value, str):
        return _pattern(tuple(names)).sub(WITHHELD, value)
    if isinstance(value, dict):
        return {withheld(key, names): withheld(item, names) for key, item in value.items()}
    return [withheld(item, names) for item in value] if isinstance(value, list | tuple) else value


def blind_graph(episode: StoredEpisode, position: int, names: Sequence[str]) -> ClaimGraph:
    """Up to the task at `position`."""
    graph = claim_graph(episode.ledger())
    nodes = {
        name: replace(
            node,
            label=withheld(node.label, names),
            details=withheld(node.details, names),
            findings=[],
            checked=False,
        )
        for name, node in graph.nodes.items()
        if node.task <= position
    }
    return ClaimGraph(nodes, [edge for edge in graph.edges if edge.origin in nodes and edge.target in nodes])


def presentation_for(result: Result) -> "Presentation":
    from agentrun.viewer.reviews import claims_at
    from benchmark.presentation.registry import presentation_of

    return presentation_of(result.task.task, claims_at(result.episode.ledger(), result.position))


def judged_claim(item: Item) -> Claim | None:
    if item.subject_kind != "claim" or not item.episode:
        return None
    return next(Claim(**e["claim"]) for e in item.episode.ledger().events(ClaimEvent) if e["id"] == item.node)


def _work(item: Item, result: Result) -> dict[str, Any]:
    """What the participant gave, in the words of its contract's presentation."""
    from agentrun.viewer.reviews import submission_of
    from benchmark.presentation.base import Table
    from benchmark.presentation.registry import side_by_side

    names = item.campaign.names
    if result.track == "T4":
        shown = {"text": withheld((result.answer or {}).get("text", ""), names)}
        if item.campaign.rubric.audience:
            return shown
    presentation = presentation_for(result)
    tables = [presentation.terms()]
    if result.track != "T4":
        shown = {"text": _first_claim(item, result) if _marks_words(item) else ""}
        submission = submission_of(result)
        answer = presentation.answer(submission) if submission else ["No answer"] * len(presentation.rows())
        tables.insert(0, side_by_side(presentation, {"The system's answer": answer}))
    blind = [Table(*withheld(list(table), names)) for table in tables if table]
    return {**shown, "question": presentation.question(), "tables": blind}


def _marks_words(item: Item) -> bool:
    return any(question.kind == "span" for question in item.campaign.rubric.questions)


def _first_claim(item: Item, result: Result) -> str:
    nodes = blind_graph(result.episode, result.position, item.campaign.names).nodes
    cited = [item.node] if item.subject_kind == "claim" else (result.answer or {}).get("claims", ())
    return next((nodes[name].label for name in cited if name in nodes), "")


def _claim(item: Item, result: Result, claim: Claim) -> dict[str, Any]:
    """Words that are to be marked stay as they were written, since a span counts their letters."""
    from benchmark.presentation.threats import AboutThreats
    from benchmark.presentation.words import event, sentence

    presentation = presentation_for(result)
    if not item.campaign.rubric.asks_risk_level or _marks_words(item):
        statement = _first_claim(item, result)
        text = statement if _marks_words(item) else presentation.clock.plain(statement)
        return {"question": presentation.question(), "text": text}
    if isinstance(presentation, AboutThreats) and any(
        threat.matches(claim) for threat in presentation.threats
    ):
        threat = presentation.hazard(claim.place)
    else:
        what = (
            "the hazard" if claim.threshold is None else event(claim.variable, claim.threshold, claim.units)
        )
        until = f", until {presentation.clock.time(claim.valid_to)}" if claim.valid_to else ""
        threat = f"{what} at {claim.place or 'the place'}{until}"
    return {"threat": withheld(sentence(threat), item.campaign.names)}


def content(item: Item) -> dict[str, Any]:
    """For templates/gold/subject.html."""
    shown: dict[str, Any] = {}
    if not item.campaign.blind:
        shown["label"] = Label.objects.get(pk=item.node)
    if not (item.result and item.episode):
        return shown
    shown |= {"simulated": item.episode.cube.simulated, "at": item.episode.decision_time}
    if item.subject_kind == "twin":
        manifest = item.episode.manifest or {}
        return shown | {"fault": {key: manifest.get(key) for key in ("kind", "source", "variable")}}
    if not item.campaign.rubric.audience:
        shown["hazard"] = item.result.task.hazard.replace("_", " ")
    if claim := judged_claim(item):
        return shown | {"works": [_claim(item, item.result, claim)]}
    return shown | {"works": [_work(item, result) for result in (item.result, item.other) if result]}


def as_text(item: Item) -> tuple[str, str]:
    """The question and what was given, for a sheet."""
    shown = content(item)
    lines = [f"{shown['label'].name}: {shown['label'].value}"] if "label" in shown else []
    lines += [f"Injected fault: {shown['fault']['kind']}"] if "fault" in shown else []
    works = shown.get("works", [])
    for order, work in zip(("First:", "Second:"), works, strict=False):
        lines += filter(None, (order * (len(works) > 1), work.get("threat"), work.get("text")))
        for table in work.get("tables", ()):
            lines += filter(None, [table.caption, *map(" | ".join, (table.headings, *table.rows))])
    return works[0].get("question", "") if works else "", "\n".join(lines)


def marked_text(item: Item) -> str:
    """The text that spans point into, by code point."""
    if not item.result:
        return ""
    text = "" if item.subject_kind == "claim" else (item.result.answer or {}).get("text", "")
    return str(withheld(text, item.campaign.names) or _first_claim(item, item.result))


def viewing_of(episode: StoredEpisode, *, clean: bool = False) -> "Viewing":
    """What had arrived by the decision time, with the episode's fault unless `clean`."""
    from agentrun.runs.cases import stage
    from benchmark.displays.viewing import Viewing

    def snapshots() -> tuple[Any, Any]:
        staged = stage(episode)
        return staged.case.snapshot, staged.setting.snapshot

    return Viewing(_snapshots.get(episode.pk, snapshots)[clean], simulated=episode.cube.simulated)
