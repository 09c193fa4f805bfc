"""What `evaluate` returns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from agentrun.evaluation.playing import PlayedEpisode
from agentrun.evaluation.staging import PlayRules
from agentrun.ledger.chain import Ledger
from agentrun.llm.client import Usage
from benchmark.conditions.drawing import FAULTED_TRACKS
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import FAILED, TRACK_TITLES
from benchmark.ranking import estimator
from benchmark.ranking.item import ScoredItem
from benchmark.ranking.summary import Summary
from benchmark.tasks.posed import TaskCounts
from benchmark.tracks.nowcast.gauges import NATURAL

_COLUMNS = (
    "task",
    "episode",
    "family",
    "track",
    "contract",
    "outcome",
    "utility",
    "floor",
    "oracle",
    "fault",
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """One agent's scored episodes. A score is 0 at the floor (climatology) and 1 at the oracle."""

    agent: str
    title: str
    digest: str
    """Of the suite, or else of the tasks. Results with the same digest were made on the same weather and questions."""
    simulated: bool
    protocol: Protocol
    rules: PlayRules
    counts: TaskCounts
    episodes: Sequence[PlayedEpisode]
    model: str = ""
    usage: Usage | None = None
    """What the language model used in this call, without the episodes that it resumed."""

    @cached_property
    def scored(self) -> list[ScoredItem]:
        return [task.item for episode in self.episodes for task in episode.tasks]

    @cached_property
    def summary(self) -> Summary:
        """Every figure: scores, intervals, gates, metrics, costs and diagnostics."""
        return estimator.summarise(self.scored, self.protocol)

    @property
    def gwas(self) -> float | None:
        """The overall score. It needs all five tracks."""
        return self.summary.gwas

    @cached_property
    def items(self) -> pd.DataFrame:
        """One row a task. `cost` is in credits, and `reason` says why a task was declined or failed."""
        return pd.DataFrame(
            {name: getattr(item, name) for name in _COLUMNS}
            | {
                "cost": item.credits,
                "violations": list(item.violations),
                "decision_time": time,
                "reason": reason,
            }
            for episode in self.episodes
            for item, time, reason in episode.tasks
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a track, with the score's 95% interval from `low` to `high`."""
        rows = {
            name: (track.score, *(track.interval or (None, None)), track.tasks, track.answered, track.gate)
            for name, track in self.summary.tracks.items()
        }
        frame = pd.DataFrame.from_dict(
            rows, "index", columns=["score", "low", "high", "tasks", "answered", "gate"]
        )
        return frame.astype(dict.fromkeys(("score", "low", "high"), float)).rename_axis("track")

    @cached_property
    def conditions(self) -> dict[str, dict[str, float | None]]:
        """Protocol 2's T1 to T3 apart: on `clean` tasks, `injected` faults and `natural` ones."""
        parts: dict[str, list[ScoredItem]] = {"clean": [], "injected": [], "natural": []}
        for item in self.scored if self.protocol.conditions else ():
            if item.track in FAULTED_TRACKS:
                parts["natural" if item.fault == NATURAL else "injected" if item.fault else "clean"].append(
                    item
                )
        return {
            name: {track: own.score for track, own in estimator.score(items, self.protocol).tracks.items()}
            for name, items in parts.items()
            if items
        }

    def ledger(self, episode: str) -> Ledger:
        """The ledger of an episode, named by its own id or by one of its tasks'."""
        for played in self.episodes:
            if episode == played.id or any(task.item.task == episode for task in played.tasks):
                return played.ledger()
        raise Refusal(f"there is no episode or task {episode!r}; `items` lists them")

    def compare(self, other: "Evaluation") -> pd.DataFrame:
        """This result less the other, track by track, paired on the tasks that both did."""
        if other.protocol != self.protocol:
            raise Refusal("these results were scored under different protocols")
        found = estimator.compare(other.scored, [(self.agent, self.scored)], self.protocol)
        rows = {
            row.score: (
                row.difference,
                *(row.interval or (None, None)),
                row.effect_size,
                row.p_value,
                row.p_holm,
            )
            for row in found.rows
        }
        columns = ["difference", "low", "high", "effect_size", "p_value", "p_holm"]
        return pd.DataFrame.from_dict(rows, "index", dtype=float, columns=columns).rename_axis("track")

    def document(self) -> dict[str, Any]:
        """As `wrb eval --json` prints it."""
        return {
            "agent": self.agent,
            "model": self.model,
            **self.rules.model_dump(),
            "digest": self.digest,
            "protocol": self.protocol.format,
            "simulated": self.simulated,
            "task_set": {"title": self.title, **self.counts.model_dump()},
            "families": self.counts.families,
            "cost": self.summary.mean_costs.cost,
            "faulted_episodes": self._faulted,
            "conditions": self.conditions,
            "usage": self._usage(),
            **self.summary.model_dump(mode="json"),
            "items": [{name: getattr(item, name) for name in _COLUMNS} for item in self.scored],
        }

    def _usage(self) -> dict[str, Any] | None:
        counts = ("input_tokens", "cached_tokens", "output_tokens", "dollars")
        if not (usage := self.usage):
            return None
        return {**{name: getattr(usage, name) for name in counts}, "snapshots": sorted(usage.snapshots)}

    @property
    def _faulted(self) -> int:
        return sum(bool(episode.tasks[0].item.fault) for episode in self.episodes)

    def _heading(self) -> str:
        weather = "SIMULATED" if self.simulated else "real"
        return f"{self.agent} on {self.title} ({weather} weather, protocol {self.protocol.format})"

    def _notes(self) -> list[str]:
        summary, counts = self.summary, self.counts
        notes = [
            "Scores are 0 at the floor (climatology) and 1 at the oracle; low to high is the 95% interval.",
            *([] if self.gwas is None else [f"GWAS: {self.gwas:.3f}"]),
            f"Families {counts.families}, tasks {counts.tasks}, failed {summary.failed}, critical violations "
            f"{summary.critical_violations}, credits an episode {summary.mean_costs.cost:.1f}.",
        ]
        if not summary.intervals.reliable:
            notes.append("With under 30 families an interval is unreliable, and with one there is none.")
        notes += [
            f"{name} lies between {track.bounds[0]:.3f} and {track.bounds[1]:.3f}. For a score, install the reader "
            "of its messages (`make reader`) and play again."
            for name, track in summary.tracks.items()
            if track.bounds
        ]
        if usage := self.usage:
            notes.append(
                f"{self.model} took {usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached) and "
                f"{usage.output_tokens:,} out" + (f", about ${usage.dollars:,.2f}." if usage.dollars else ".")
            )
        if self.rules.fault:
            notes.append(
                f"The fault {self.rules.fault} applied to {self._faulted} of {summary.episodes} episodes."
            )
        failures = Counter(
            task.reason for e in self.episodes for task in e.tasks if task.item.outcome in FAILED
        )
        return [
            *notes,
            *(f"Failed {count} times: {reason[:300]}" for reason, count in failures.most_common(3)),
        ]

    def _table(self) -> pd.DataFrame:
        apart = pd.DataFrame(self.conditions, dtype=float)
        return (
            self.scores.join(apart).rename(lambda track: f"{track} {TRACK_TITLES[track]}").rename_axis(None)
        )

    def __repr__(self) -> str:
        table = self._table().to_string(float_format="{:.3f}".format, na_rep="-")
        return "\n".join([self._heading(), table, *self._notes()])

    def _repr_html_(self) -> str:
        table = self._table().to_html(float_format="{:.3f}".format, na_rep="–", border=0)
        notes = "<br>".join(map(escape, self._notes()))
        return f"<p><strong>{escape(self._heading())}</strong></p>{table}<p>{notes}</p>"
