"""Takes an agent through an episode in this process."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from agentrun.episode.clock import working_time
from agentrun.episode.engine import Episode
from agentrun.episode.interface import EpisodeInterface, Json, PlatformFault, ToolError
from agentrun.episode.workspace import Case
from benchmark.contracts.claims import Claim
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.snapshot import Snapshot
from benchmark.contracts.task import Mode, Task
from benchmark.tracks.registry import contracts

T = TypeVar("T")


class Host:
    """Runs the platform's side of an episode. This one does so in the agent's own thread."""

    def run(self, work: Callable[[], T]) -> T:
        return work()

    def clean_up(self, work: Callable[[], T]) -> T:
        """Like `run`, but also for an episode that has been abandoned."""
        return work()


class _OutOfTime(BaseException):
    pass


class _Seat:
    """The episode as an agent has it: two methods and a clock."""

    def __init__(self, episode: Episode, host: Host) -> None:
        self._episode, self._host = episode, host
        self._deadline = working_time() + episode.case.protocol.wall_seconds

    def brief(self) -> Json:
        return self._episode.brief()

    def call(self, tool: str, /, **arguments: Any) -> Json:
        if working_time() > self._deadline and not self._episode.closed and tool != "report_tokens":
            raise _OutOfTime
        try:
            return self._host.run(lambda: self._episode.call(tool, **arguments))
        except ToolError:
            raise
        except Exception as error:
            raise PlatformFault(f"{tool}: {type(error).__name__}: {error}") from error


def standard_claims(
    tasks: Sequence[Task], clean: Snapshot, protocol: Protocol, mode: Mode
) -> dict[int, list[Claim]]:
    if mode != "oracle":
        return {}
    return {
        n: list(contracts()[task.contract].upstream(task, clean, protocol)) for n, task in enumerate(tasks)
    }


def conduct(case: Case, answer: Callable[[EpisodeInterface], object], host: Host | None = None) -> Episode:
    """Calls `answer` while a task is open. If it raises, or returns with the task still open, that task fails."""
    host = host or Host()
    episode = host.run(lambda: Episode(case))
    seat = _Seat(episode, host)
    while not episode.closed:
        position = len(episode.closures)
        try:
            answer(seat)
            cause = "the agent returned without submitting, abstaining or escalating"
        except _OutOfTime:
            episode.fail("timed_out", f"no answer within {case.protocol.wall_seconds} s")
            continue
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        if len(episode.closures) == position:
            episode.fail("crashed", cause)
    return episode
