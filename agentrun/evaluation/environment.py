"""Episodes that the caller drives a call at a time, for training an agent or for another harness."""

import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from agentrun.episode.engine import Episode
from agentrun.episode.interface import Json, ToolError
from agentrun.episode.toolbox import described_tools, explain
from agentrun.episode.view import offered_tools
from agentrun.evaluation.playing import PlannedEpisode, plan_episodes, score_planned, stage_planned
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import Mode
from benchmark.ranking.item import ScoredItem
from benchmark.suites.cache import built, open_suite
from benchmark.tasks.posed import PosedSet
from benchmark.tasks.selection import Selection

MOST_REFUSALS = 30
"""Refused calls are free, so after this many in one task it ends as a crash."""


class Step(NamedTuple):
    """In Gymnasium's order."""

    observation: Json
    reward: float
    terminated: bool
    truncated: bool
    info: Json


class SteppedEpisode:
    """One episode. It has no limit on wall time, since the caller holds the clock."""

    def __init__(self, planned: PlannedEpisode, tasks: PosedSet, rules: PlayRules) -> None:
        self._planned, self._started = planned, time.monotonic()
        self._staged = stage_planned(planned, tasks.cubes[planned.tasks[0].cube_id], tasks.protocol, rules)
        self._episode, self._refusals = Episode(self._staged.case), 0

    def open_task(self) -> Json:
        brief = self._episode.brief()
        return {"brief": brief, "tools": offered_tools(brief, described_tools(brief["protocol"]))}

    def report_tokens(self, input_tokens: int, output_tokens: int) -> None:
        with suppress(ToolError):
            self._episode.call(
                "report_tokens", input_tokens=max(input_tokens, 0), output_tokens=output_tokens
            )

    def step(self, action: Mapping[str, Any]) -> Step:
        episode = self._episode
        if episode.closed:
            raise Refusal("this episode is over; call reset")
        position = len(episode.closures)
        try:
            tool, arguments = _parts_of(action)
            observation = {"result": episode.call(tool, **arguments)}
        except ToolError as error:
            observation = {"result": {"error": str(error), "code": error.code}}
            self._refusals += 1
        if truncated := self._refusals == MOST_REFUSALS:
            episode.fail("crashed", f"{MOST_REFUSALS} calls were refused")
        if len(episode.closures) > position:
            self._refusals = 0
            observation |= {} if episode.closed else self.open_task()
        if not episode.closed:
            return Step(observation, 0.0, False, False, {})
        played = score_planned(self._planned, self._staged, episode, time.monotonic() - self._started)
        items: list[ScoredItem] = [task.item for task in played.tasks]
        reward = sum(item.utility - item.floor for item in items)
        return Step(observation, reward, not truncated, truncated, {"items": items, "ledger": episode.ledger})


def _parts_of(action: Mapping[str, Any]) -> tuple[str, Json]:
    """A model's malformed action is refused like any bad call, and does not stop the training."""
    tool, arguments = (
        (action.get("tool"), action.get("arguments", {})) if isinstance(action, Mapping) else (0, 0)
    )
    if (
        not isinstance(tool, str)
        or not isinstance(arguments, dict)
        or not all(isinstance(k, str) for k in arguments)
    ):
        raise ToolError('an action is {"tool": NAME, "arguments": {...}}')
    return tool, arguments


class Environment:
    """`reset` and `step`, as in Gymnasium. The reward comes at the end: the utility gained over the floor."""

    def __init__(
        self, tasks: PosedSet, rules: PlayRules | None = None, *, seed: int = 0, repeats: int = 1
    ) -> None:
        self.tasks, self.rules = tasks, rules or PlayRules()
        self.episodes = plan_episodes(tasks, self.rules, seed=seed, repeats=repeats)
        self._random = random.Random(seed)
        self._open: SteppedEpisode | None = None

    @classmethod
    def of_suite(
        cls,
        suite: str = "sim-1",
        *,
        split: str = "train",
        draw: int = 0,
        tracks: str | Sequence[str] = (),
        limit: int | None = None,
        budget: BudgetName = "standard",
        mode: Mode = "oracle",
        seed: int = 0,
        repeats: int = 1,
    ) -> Self:
        """The options are those of `evaluate`."""
        names = sorted({track.upper() for track in ([tracks] if isinstance(tracks, str) else tracks)})
        try:
            rules = PlayRules(budget=budget, mode=mode)
            chosen = {
                "cubes": [suite],
                "tracks": names,
                "limit": limit,
                "seed": seed,
                "mode": mode,
                "splits": [split],
            }
            selection = Selection.model_validate(chosen)
        except ValidationError as error:
            raise Refusal(explain(error)) from None
        with Workers(1 if built(suite, draw) else None) as pool:
            tasks = open_suite(suite, draw, mapper=pool.map).select(selection)
        return cls(tasks, rules, seed=seed, repeats=repeats)

    def __len__(self) -> int:
        return len(self.episodes)

    def episode(self, index: int) -> SteppedEpisode:
        """A fresh play of one episode, apart from `reset` and `step`, so that many can be under way."""
        if not 0 <= index < len(self):
            raise Refusal(f"there are episodes 0 to {len(self) - 1}, and no {index}")
        return SteppedEpisode(self.episodes[index], self.tasks, self.rules)

    def reset(self, *, seed: int | None = None, index: int | None = None) -> tuple[Json, Json]:
        """Opens episode `index`, or one at random. The observation has the `brief` and its `tools`."""
        if seed is not None:
            self._random.seed(seed)
        index = self._random.randrange(len(self)) if index is None else index
        self._open = self.episode(index)
        return self._open.open_task(), {"index": index}

    def step(self, action: Mapping[str, Any]) -> Step:
        """Takes `{"tool": NAME, "arguments": {...}}`. The observation has the `result`, and any new task."""
        if self._open is None:
            raise Refusal("no episode is open; call reset")
        return self._open.step(action)
