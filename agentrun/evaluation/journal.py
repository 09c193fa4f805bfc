"""The file of `--out`: a JSON line a task, written as episodes end, from which a run resumes.

The last line of an episode also holds its ledger, so an episode that was cut off is known by the lack of one.
"""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from agentrun.evaluation.playing import PlayedEpisode, PlayedTask
from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.ranking.item import Costs, ScoredItem

FORMAT = "wrb-eval-1"
_OPENING = f'{{"format": "{FORMAT}"'.encode()


class Journal:
    def __init__(self, path: Path, run: str, labels: dict[str, str | bool]) -> None:
        """`run` is a digest of all that decides the scores. `labels` go on each line, for whoever reads it."""
        self.path, self._heading = path, {"format": FORMAT, "run": run, **labels}

    def resume(self) -> dict[str, PlayedEpisode]:
        """The episodes that the file holds whole. What follows the last of them is cut off."""
        try:
            with self.path.open("a+b") as file:
                file.seek(0)
                found = list(self._whole_episodes(file))
                file.truncate(found[-1][1] if found else 0)
        except OSError as error:
            raise Refusal(f"{self.path}: {error.strerror}") from error
        return {episode.id: episode for episode, _ in found}

    def _whole_episodes(self, lines: Iterable[bytes]) -> Iterator[tuple[PlayedEpisode, int]]:
        """Each with the offset at which it ends."""
        tasks, offset = [], 0
        for number, line in enumerate(lines, start=1):
            offset += len(line)
            if not line.endswith(b"\n") and _OPENING.startswith(line[: len(_OPENING)]):
                return
            try:
                row = json.loads(line)
                run, task = row["run"], _task_of(row)
            except (ValueError, LookupError, TypeError):
                raise Refusal(
                    f"{self.path}: line {number} is not a result of an evaluation; name a new file"
                ) from None
            if run != self._heading["run"]:
                raise Refusal(
                    f"{self.path} holds results of {row.get('agent')} with other code, tasks or settings; "
                    "name a new file, or delete this one"
                )
            tasks.append(task)
            if "ledger" in row:
                yield PlayedEpisode(task.item.episode, tasks, PlayedEpisode.pack(row["ledger"])), offset
                tasks = []

    def add(self, episodes: Iterable[PlayedEpisode]) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            for episode in episodes:
                rows = [{**self._heading, **_row_of(task)} for task in episode.tasks]
                rows[-1]["ledger"] = episode.ledger_texts()
                file.writelines(json.dumps(row) + "\n" for row in rows)


def _row_of(task: PlayedTask) -> dict[str, Any]:
    about = {"cost": task.item.credits, "decision_time": iso(task.decision_time), "reason": task.reason}
    return {**task.item._asdict(), **about, "costs": task.item.costs._asdict()}


def _task_of(row: dict[str, Any]) -> PlayedTask:
    fields = {name: row[name] for name in ScoredItem._fields if name in row}
    item = ScoredItem(**{**fields, "costs": Costs(**row["costs"])})
    return PlayedTask(item, datetime.fromisoformat(row["decision_time"]), row["reason"])
