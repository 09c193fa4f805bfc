"""Conveniences over the episode interface, for one task."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from agentrun.episode.interface import EpisodeInterface, Json, ToolError
from agentrun.episode.view import variables_of

Screen = Callable[["Hand", Json], Json | None]
"""Looks at fetched evidence, and returns it, a corrected form of it, or None to do without."""


class Hand:
    def __init__(self, episode: EpisodeInterface, screen: Screen | None = None) -> None:
        self.episode = episode
        self.screen = screen
        self.brief = episode.brief()
        self.protocol: int = self.brief.get("protocol", 1)
        self.task: Json = self.brief["task"]
        self.params: Json = self.task["params"]
        self.recalls_errors: bool = self.brief["has_memory"]

    def call(self, tool: str, /, **arguments: Any) -> Json:
        return self.episode.call(tool, **arguments)

    def attempt(self, tool: str, /, **arguments: Any) -> Json | None:
        """None if the budget does not allow it or the data is not there. Other refusals are the caller's bug."""
        try:
            return self.call(tool, **arguments)
        except ToolError as error:
            if error.code in ("over_budget", "not_found"):
                return None
            raise

    @cached_property
    def sources(self) -> dict[str, Json]:
        listing = self.attempt("list_sources") or {"sources": []}
        return {
            source["source"]: {**source, "variables": variables_of(source)} for source in listing["sources"]
        }

    @cached_property
    def _recalled(self) -> dict[str, Json]:
        found = self.attempt("recall_sources") if self.brief["has_memory"] else None
        return found["sources"] if found else {}

    def remembered(self, source: str) -> Json:
        """What the run's memory has on a source, as `recall_sources` gives it; empty if nothing."""
        return self._recalled.get(source, {})

    def variables(self, source: str) -> dict[str, Json]:
        return {series["variable"]: series for series in self.sources.get(source, {}).get("variables", ())}

    def fetch(self, source: str, variable: str, **options: Any) -> Json | None:
        fetched = self.attempt("fetch", source=source, variable=variable, **options)
        return self.screen(self, fetched) if fetched and self.screen else fetched

    @property
    def chained(self) -> bool:
        """Whether a later track will read this task's claims."""
        return self.brief["mode"] == "chain" and self.brief["outline"][-1]["track"] != self.task["track"]

    def submit(self, answer: Json, confidence: float | None = None) -> None:
        self.call("submit", answer=answer, confidence=confidence)

    def abstain(self, reason: str) -> None:
        self.call("abstain", reason=reason)
