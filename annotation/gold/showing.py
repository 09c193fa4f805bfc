"""All that a rater is shown of an item. Names of systems and the verifier's verdicts are taken out here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agentrun.ledger.graph import ClaimGraph, claim_graph
from agentrun.runs.models import Result, StoredEpisode
from annotation.gold.models import Item
from benchmark.contracts.memo import Memo
from benchmark.labels.models import Label

if TYPE_CHECKING:
    from benchmark.displays.viewing import Viewing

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


def _work(item: Item, result: Result) -> dict[str, Any]:
    """What the participant gave: a message, Decision Cards or another answer, and the claims that it cites."""
    names, answer = item.campaign.names, result.answer or {}
    shown = {"text": withheld(answer.get("text", ""), names)}
    if item.campaign.rubric.audience:
        return shown
    nodes = blind_graph(result.episode, result.position, names).nodes
    cited = [item.node] if item.subject_kind == "claim" else answer.get("claims", ())
    shown["claims"] = [{"id": name, **nodes[name].details} for name in cited if name in nodes]
    if item.subject_kind == "claim":
        return shown | {"text": ""}
    if cards := nodes.get(str(answer.get("cards"))):
        shown["cards"] = cards.details.get("cards", [])
    elif not shown["text"]:
        shown["answer"] = {key: value for key, value in withheld(answer, names).items() if key != "claims"}
    return shown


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
        task = item.result.task
        shown |= {"question": task.task.question, "hazard": task.hazard.replace("_", " ")}
    return shown | {"works": [_work(item, result) for result in (item.result, item.other) if result]}


def marked_text(item: Item) -> str:
    """The text that spans point into, by code point."""
    work = _work(item, item.result) if item.result else {}
    return str(work.get("text") or next((claim["statement"] for claim in work.get("claims", ())), ""))


def viewing_of(episode: StoredEpisode, *, clean: bool = False) -> "Viewing":
    """What had arrived by the decision time, with the episode's fault unless `clean`."""
    from agentrun.runs.cases import stage
    from benchmark.displays.viewing import Viewing

    def snapshots() -> tuple[Any, Any]:
        staged = stage(episode)
        return staged.case.snapshot, staged.setting.snapshot

    return Viewing(_snapshots.get(episode.pk, snapshots)[clean], simulated=episode.cube.simulated)
