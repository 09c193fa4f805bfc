"""A client for the episode API. It needs httpx and nothing of the server."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent import futures
from typing import Any

import httpx

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.view import offered_tools

__all__ = ["ApiError", "Client", "RemoteEpisode", "ToolError"]

ATTEMPTS = 6
LONGEST_WAIT_SECONDS = 60


class ApiError(Exception):
    """The server refused a request, or stayed out of reach. The run can be resumed."""


class Client:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        """By default from WRB_URL and WRB_TOKEN."""
        url, token = url or os.environ.get("WRB_URL"), token or os.environ.get("WRB_TOKEN")
        if not url or not token:
            raise ApiError("give the server's address and a token, or set WRB_URL and WRB_TOKEN")
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/", headers={"Authorization": f"Bearer {token}"}, timeout=120
        )
        self._tools: dict[int, list[Json]] = {}
        self._told: dict[str, tuple[int, set[tuple[int, int]]]] = {}

    def request(self, method: str, path: str, body: Json | None = None) -> Any:
        """Tries again after a lost connection, a rate limit or a server error, under one idempotency key."""
        headers = {"Idempotency-Key": uuid.uuid4().hex} if method == "POST" else {}
        for attempt in range(ATTEMPTS):
            wait = 0.25 * 2**attempt
            try:
                response = self._http.request(method, path, json=body, headers=headers)
            except httpx.TransportError as error:
                cause = f"{type(error).__name__}: {error}"
            else:
                if response.is_success:
                    return response.json()
                if response.status_code == 422:
                    raise ToolError(response.json()["detail"], response.json()["code"])
                cause, wait = (
                    f"{response.status_code} {response.text[:500]}",
                    float(response.headers.get("Retry-After", wait)),
                )
                if (
                    response.status_code != 429 and not response.is_server_error
                ) or wait > LONGEST_WAIT_SECONDS:
                    break
            time.sleep(wait if attempt + 1 < ATTEMPTS else 0)
        raise ApiError(f"{method} {self._http.base_url}{path}: {cause}")

    def tools(self, protocol: int = 1) -> list[Json]:
        """All of a protocol's. `RemoteEpisode.tools` gives those of the open task."""
        if protocol not in self._tools:
            self._tools[protocol] = self.request("GET", f"tools/?protocol={protocol}")
        return list(self._tools[protocol])

    def task_sets(self) -> list[Json]:
        """The newest 500."""
        return list(self.request("GET", "task-sets/?limit=500")["results"])

    def start_run(self, agent: str, **options: Any) -> str:
        """Returns the run's id. The options are those of POST /api/runs/."""
        return str(self.request("POST", "runs/", {"agent": agent, **options})["id"])

    def run(self, run_id: str) -> Json:
        return dict(self.request("GET", f"runs/{run_id}/"))

    def next_episode(self, run_id: str) -> "RemoteEpisode | None":
        """The earliest that is not closed; None when the run is finished, or between rounds of the Frontier."""
        return self._opened(run_id, "next")

    def another_episode(self, run_id: str) -> "RemoteEpisode | None":
        """One more, to play beside those that are open. None if each that is left waits for an open one."""
        return self._opened(run_id, "another")

    def _opened(self, run_id: str, route: str) -> "RemoteEpisode | None":
        while (reply := self.request("POST", f"runs/{run_id}/{route}/"))["state"] == "preparing":
            time.sleep(0.5)
        if reply["state"] in ("failed", "cancelled"):
            raise ApiError(f"the run is {reply['state']}. {self.run(run_id)['error']}")
        return RemoteEpisode(self, reply["episode"]) if reply["episode"] else None

    def feedback(self, run_id: str) -> list[Json]:
        """The truths that have arrived since this client last asked, by the newest episode's decision time."""
        (start, told), fresh = self._told.get(run_id, (0, set())), []
        while True:
            reply = self.request("GET", f"runs/{run_id}/feedback/?start={start}")
            places = {(truth["position"], truth["task"]): truth for truth in reply["truths"]}
            fresh += [truth for place, truth in places.items() if place not in told]
            told = {place for place in (*told, *places) if place[0] >= reply["next"]}
            if reply["next"] == start:
                self._told[run_id] = (start, told)
                return fresh
            start = reply["next"]

    def episodes(self, run_id: str) -> Iterator["RemoteEpisode"]:
        while episode := self.next_episode(run_id):
            yield episode

    def play(self, run_id: str, answer: Callable[["RemoteEpisode"], object], concurrency: int = 1) -> Json:
        """Calls `answer` for each task that is left, and returns the finished run.

        As for a built-in agent, a task on which it raises, or which it leaves open, counts as a crash.
        Up to `concurrency` episodes of unrelated families are played at once, in threads.
        """
        with futures.ThreadPoolExecutor(concurrency) as threads:
            for first in self.episodes(run_id):
                if concurrency == 1:
                    self._finish(first, answer)
                    continue
                playing = {threads.submit(self._finish, first, answer)}
                while playing:
                    while len(playing) < concurrency and (episode := self.another_episode(run_id)):
                        playing.add(threads.submit(self._finish, episode, answer))
                    ended, playing = futures.wait(playing, return_when=futures.FIRST_COMPLETED)
                    for future in ended:
                        future.result()
        return self.run(run_id)

    def _finish(self, episode: "RemoteEpisode", answer: Callable[["RemoteEpisode"], object]) -> None:
        brief = episode.brief()
        while not brief["closed"]:
            position, cause = brief["position"], "the agent returned without ending the task"
            try:
                answer(episode)
            except ApiError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
            if (brief := episode.brief())["position"] == position:
                brief = self.request("POST", f"episodes/{episode.id}/crash/", {"reason": cause[:2000]})


class RemoteEpisode:
    def __init__(self, client: Client, episode_id: str) -> None:
        self.client = client
        self.id = episode_id

    def brief(self) -> Json:
        return dict(self.client.request("GET", f"episodes/{self.id}/"))

    def tools(self) -> list[Json]:
        """The open task's tools, each with `name`, `description` and `schema`."""
        brief = self.brief()
        return offered_tools(brief, self.client.tools(brief.get("protocol", 1)))

    def call(self, tool: str, /, **arguments: Any) -> Json:
        return dict(
            self.client.request("POST", f"episodes/{self.id}/calls/", {"tool": tool, "arguments": arguments})
        )
