"""An episode: runs calls, charges for them, and writes the ledger."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any, Literal, Self

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from agentrun.episode import limits
from agentrun.episode.budget import Spending
from agentrun.episode.interface import Json, ToolError
from agentrun.episode.offer import tools_for
from agentrun.episode.toolbox import Tool, all_tools, explain
from agentrun.episode.workspace import Case, Closure, Workspace
from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.ledger.events import CallEvent, OpenEvent, ReplyEvent, ResultEvent, TaskEvent
from benchmark.contracts.base import canonical_json
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Charge
from benchmark.tracks.chains import needed_later
from benchmark.tracks.registry import contracts

LARGEST_CALL_BYTES = limits.LARGEST_CALL_BYTES
REFUSALS_KEPT = 100
"""Refused calls are free, so after this many they are no longer written down."""
_NO_CHARGE = Charge()


class Episode:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.work = work = Workspace(case)
        self.ledger = work.ledger
        self.closures = work.closures
        self._results: dict[tuple[str, str, int | None], str] = {}
        self._refusals = 0
        self._room = limits.Room()
        budget = work.account.budget.model_dump()
        self.ledger.write(OpenEvent(type="open", mode=case.mode, budget=budget, tasks=len(case.tasks)))
        self._open_task()

    @property
    def closed(self) -> bool:
        return len(self.closures) == len(self.case.tasks)

    @property
    def spent(self) -> Spending:
        return self.work.account.spent

    def brief(self) -> Json:
        work = self.work
        brief: Json = {
            "closed": self.closed,
            "protocol": self.case.protocol.format,
            "mode": self.case.mode,
            "has_memory": "memory" in self.case.services,
            "position": work.position,
            "outline": [{"track": task.track, "contract": task.contract} for task in self.case.tasks],
            "budget": work.account.budget.model_dump(),
            "left": work.account.left(),
            "spent": asdict(self.spent),
            "task": None,
        }
        if not self.closed:
            brief["task"] = work.task.model_dump(mode="json")
            brief["answer_schema"] = json.loads(_answer_schema(work.task.contract))
            if self.case.protocol.format > 1:
                brief["tools"] = self._offered()
                if needed := needed_later(self.case.tasks, work.position):
                    brief["needed_later"] = needed
            brief["claims"] = [
                {
                    "id": name,
                    "track": filed.track,
                    "handed": filed.handed,
                    **filed.claim.model_dump(mode="json"),
                }
                for name, filed in work.record.claims_open_to(work.task.track).items()
            ]
        return brief

    def _offered(self) -> dict[str, float]:
        """The open task's tools, each with its price in credits."""
        tools, price = all_tools(self.case.protocol.format), self.work.account.tool_price
        names = tools_for(self.case.tasks, self.work.position, has_memory="memory" in self.case.services)
        return {name: price(name).cost if tools[name].billing in ("once", "each") else 0 for name in names}

    def call(self, tool: str, /, **arguments: Any) -> Json:
        if self.closed:
            raise ToolError("this episode is closed", "closed")
        text = _argument_text(tool, arguments)
        self._room.admit(tool, len(text.encode()), self.work.artifact_bytes)
        position, start = self.work.position, len(self.ledger.entries)
        self.ledger.write(CallEvent(type="call", tool=tool, arguments=json.loads(text), task=position))
        try:
            result = self._run(tool, text)
        except ToolError as error:
            self._refusals += 1
            if self._refusals > REFUSALS_KEPT and len(self.ledger.entries) == start + 1:
                self.ledger.entries.pop()
            else:
                self.ledger.write(
                    ResultEvent(type="result", call=start, error={"code": error.code, "message": str(error)})
                )
            raise
        value: Json = json.loads(result)
        recorded = value
        if self.case.protocol.format > 1 and "png" in value:
            # A picture's bytes change with the drawing library, and a replay must write the same ledger.
            recorded = {key: part for key, part in value.items() if key != "png"}
            result = canonical_json(recorded)
        self.spent.bytes += len(result.encode())
        charge, bought = self.work.charge.model_dump(), sorted(self.work.basket)
        self.ledger.write(
            ResultEvent(type="result", call=start, value=recorded, charge=charge, bought=bought)
        )
        if self.work.position != position:
            self._open_task()
        return value

    def _run(self, name: str, text: str) -> str:
        """Returns the result as JSON text, so that no caller can change what is remembered."""
        tools = all_tools(self.case.protocol.format)
        tool = tools.get(name)
        if tool is None:
            names = self._offered() if self.case.protocol.format > 1 else tools
            raise ToolError(f"there is no tool {name!r}; there are: {', '.join(names)}", "unknown_tool")
        work, account = self.work, self.work.account
        key = (name, text, work.position if tool.per_task else None)
        priced = tool.billing in ("once", "each") and key not in self._results
        work.begin_call(name, account.tool_price(name) if priced else _NO_CHARGE)
        if counted := tool.billing not in ("closing", "uncounted"):
            account.require(work.charge)
        result = self._results.get(key) or _execute(tool, work, text)
        if counted:
            account.pay(work.charge)
            account.bought |= work.basket
        if tool.billing == "once":
            self._results[key] = result
        return result

    def fail(self, outcome: Literal["crashed", "timed_out"], reason: str) -> None:
        """Closes the open task at the worst utility."""
        self.work.close_task(Closure(self.work.task, outcome, _storable(reason)[:2000]))
        self._open_task()

    def _open_task(self) -> None:
        if not self.closed:
            self.ledger.write(
                TaskEvent(
                    type="task", position=self.work.position, task=self.work.task.model_dump(mode="json")
                )
            )
            for claim in self.case.handed.get(self.work.position, ()):
                self.work.file_claim(claim, handed=True)

    @classmethod
    def replay(cls, case: Case, ledger: Ledger) -> Self:
        """Makes the recorded calls again. Raises `BrokenChain` unless that writes the very same ledger."""
        episode = cls(case)
        episode._room.enforced = False
        episode.work.recorded_replies.extend(entry["reply"] for entry in ledger.events(ReplyEvent))
        for event in (entry.event for entry in ledger.entries):
            if episode.closed:
                break
            if event["type"] == "call":
                try:
                    episode.call(event["tool"], **event["arguments"])
                except ToolError:
                    continue
            elif event["type"] == "stop" and event["outcome"] in ("crashed", "timed_out"):
                episode.fail("crashed" if event["outcome"] == "crashed" else "timed_out", event["reason"])
        if episode.ledger.head != ledger.head:
            pairs = zip(ledger.entries, episode.ledger.entries, strict=False)
            same = sum(recorded.text == replayed.text for recorded, replayed in pairs)
            raise BrokenChain(f"the replay differs from the ledger from entry {same} on")
        episode._room.enforced = True
        return episode


def _execute(tool: Tool, work: Workspace, text: str) -> str:
    try:
        args = tool.arguments.model_validate_json(text)
    except ValidationError as error:
        fields = tool.arguments.model_fields
        taken = ", ".join(name + " (required)" * field.is_required() for name, field in fields.items())
        raise work.refusal(f"{tool.name}: {explain(error)}", f"It takes: {taken or 'no arguments'}") from None
    try:
        return canonical_json(tool.function(work, args))
    except Refusal as refusal:
        raise ToolError(f"{tool.name}: {refusal}") from None
    except OverflowError as error:
        raise ToolError(f"{tool.name}: a time or a number is out of range ({error})") from None


def _argument_text(tool: str, arguments: Json) -> str:
    try:
        text = canonical_json(to_jsonable_python(arguments))
        size = len(f"{tool}{text}".encode())
    except (ValueError, RecursionError, PydanticSerializationError):
        raise ToolError("arguments must be JSON values, with finite numbers and valid Unicode") from None
    if size > (largest := limits.largest_call(tool)) or len(tool) > 100:
        raise ToolError(f"a call may hold {largest:,} bytes at most, and a tool's name 100")
    if "\\u0000" in text.replace("\\\\", "") or "\0" in tool:
        raise ToolError("text may not hold the NUL character")
    return text


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


@cache
def _answer_schema(contract: str) -> str:
    return json.dumps(contracts()[contract].answer_type.model_json_schema())
