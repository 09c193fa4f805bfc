"""Limits on the room that one episode takes, in memory and in its ledger.

A call over a limit is refused before it is written down. So the limits are no part of the protocol: a
replay ignores them, and ledgers from before a limit replay as they did.
"""

from collections import Counter

from agentrun.episode.interface import ToolError
from agentrun.episode.toolbox import all_tools

MOST_ARTIFACT_BYTES = 768 * 2**20
SMALL_CALL_BYTES = 16_000
"""A call up to this size is always taken. The budget bounds how many there are."""
LARGE_CALL_ALLOWANCES = {"upload_grid": 32_000_000}
"""What a tool's larger calls may add up to in one episode, in bytes, where that is not the usual."""
USUAL_ALLOWANCE, FREE_TOOL_ALLOWANCE = 4_000_000, 250_000
LARGEST_CALL_BYTES, LARGEST_GRID_BYTES = 2_000_000, 16_000_000


def largest_call(tool: str) -> int:
    """The most bytes that one call of this tool may hold."""
    return LARGEST_GRID_BYTES if tool == "upload_grid" else LARGEST_CALL_BYTES


def _pool_of(name: str) -> tuple[str, int]:
    """The allowance that a tool's large calls draw on. All free tools share one, and so do unknown names."""
    tool = all_tools(2).get(name)
    if tool is None or tool.billing in ("free", "uncounted"):
        return "the free tools", FREE_TOOL_ALLOWANCE
    if name in LARGE_CALL_ALLOWANCES:
        return name, LARGE_CALL_ALLOWANCES[name]
    return "this and the other tools", USUAL_ALLOWANCE


class Room:
    """What one episode has used of the limits."""

    def __init__(self) -> None:
        self.enforced = True
        self._drawn: Counter[str] = Counter()

    def admit(self, name: str, call_bytes: int, artifact_bytes: int) -> None:
        """Counts a call in, or raises `ToolError` if there is no room for it."""
        tool = all_tools(2).get(name)
        may_make_artifacts = tool is not None and tool.billing == "once"
        if self.enforced and may_make_artifacts and artifact_bytes >= MOST_ARTIFACT_BYTES:
            raise ToolError(
                f"this episode's artifacts fill its limit of {MOST_ARTIFACT_BYTES // 2**20} MiB. "
                "You can still write claims, ask the verifier, submit, abstain or escalate",
                "over_budget",
            )
        if call_bytes <= SMALL_CALL_BYTES:
            return
        pool, allowance = _pool_of(name)
        if self.enforced and self._drawn[pool] + call_bytes > allowance:
            raise ToolError(
                f"the ledger has no room for a call of {call_bytes:,} bytes: in one episode, the calls of {pool} "
                f"that are over {SMALL_CALL_BYTES:,} bytes may add up to {allowance:,}",
                "over_budget",
            )
        self._drawn[pool] += call_bytes
