"""What one heavy user does to the others, on a real `wrb up`: memory, a light page, and the wait for a worker."""

import base64
import math
import os
import statistics
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import numpy as np

from agentrun.client import Client, RemoteEpisode
from bench.measure import real_data, wall_seconds
from tests.support.cubes import moving_storm
from tests.support.radar_files import write_radar
from tests.support.stack import Stack, eventually

CONUS_EPISODES, HEAVY_CALLS, SLOW_EPISODES = 20, 18, 2000
_IN_DEV = """
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.models import EventCube
from benchmark.tasks.building import Selection, build_task_set
from benchmark.tasks.families import event_family
event_family(EventCube.objects.get(name={cube!r}), Protocol(), "dev")
print(build_task_set(Selection(cubes=[{cube!r}], tracks=["T1"], limit={limit})).pk)
"""
_START_RUN = """
from agentrun.runs.services import RunSettings, start_run
from benchmark.tasks.models import TaskSet
from wrb_web.accounts.models import User
tasks = TaskSet.objects.get(pk={task_set!r})
# Copied, not constructed: the few tasks of one CONUS snapshot need more repeats than a form allows.
settings = RunSettings(agent="fixed-sop").model_copy(update=dict(repeats={episodes} // tasks.card["tasks"]))
print(start_run(User.objects.get(username={owner!r}), settings, tasks).pk)
"""
_SESSION = """
from django.test import Client
from wrb_web.accounts.models import User
(client := Client()).force_login(User.objects.get(username="light"))
print(client.cookies["sessionid"].value)
"""


def _client_of_new_user(stack: Stack, name: str) -> Client:
    stack.wrb("user", "add", name, "--role", "researcher")
    return Client(stack.url, stack.wrb("user", "token", name)["token"])


def _task_set(stack: Stack, cube: str, files: Path, limit: int | None) -> str:
    stack.wrb("ingest", files, "--cube", cube, *([] if files.is_dir() else ["--latency", "5min"]))
    return str(stack.shell(_IN_DEV.format(cube=cube, limit=limit)))


def _web_gigabytes(stack: Stack, measure: str) -> float:
    """VmRSS is what the web process holds now, and VmHWM the most that it ever held."""
    import psutil

    [web] = [child for child in psutil.Process(stack.process.pid).children() if "web" in child.cmdline()]
    return int(Path(f"/proc/{web.pid}/status").read_text().split(f"{measure}:")[1].split()[0]) * 1024 / 1e9


def _grid_episodes(client: Client, task_set: str) -> Iterator[RemoteEpisode]:
    """Episodes that ask for a grid, from as many runs as it takes."""
    while True:
        for episode in client.episodes(client.start_run("load", task_set=task_set, budget="high")):
            if "grid" in episode.brief()["task"]["params"]:
                yield episode
            else:
                episode.call("abstain")


def _fetch_radar(episode: RemoteEpisode) -> str:
    asked = episode.brief()["task"]["params"]
    return str(
        episode.call("fetch", source=asked["source"], variable=asked["source_variable"], hours=0.5)[
            "artifact"
        ]
    )


def conus_memory(stack: Stack, client: Client, task_set: str) -> None:
    """Each episode fetches half an hour of radar, runs the probabilistic nowcast and submits it."""
    episodes = _grid_episodes(client, task_set)
    print(f"The web process holds {_web_gigabytes(stack, 'VmRSS'):.2f} GB", flush=True)
    for number in range(1, CONUS_EPISODES + 1):
        started, episode = time.monotonic(), next(episodes)
        forecast = episode.call("run_nowcast", method="probabilistic", radar=_fetch_radar(episode))
        assert episode.call("submit", answer={"forecast": forecast["artifact"]})["outcome"] == "answered"
        held, seconds = _web_gigabytes(stack, "VmRSS"), time.monotonic() - started
        print(f"  After CONUS episode {number}, of {seconds:.0f} s: {held:.2f} GB", flush=True)
    print(f"Its peak over {CONUS_EPISODES} episodes: {_web_gigabytes(stack, 'VmHWM'):.2f} GB", flush=True)

    episode = next(episodes)
    asked = episode.brief()["task"]["params"]
    steps = np.zeros((len(asked["events"]), asked["grid"]["ny"], asked["grid"]["nx"]), np.uint8)
    steps[0, :500] = np.random.default_rng(0).integers(0, 201, steps[0, :500].shape)
    packed = base64.b64encode(zlib.compress(steps.tobytes(), 1)).decode()
    print(f"upload_grid took {len(packed) / 1e6:.1f} MB: {episode.call('upload_grid', steps=packed)['kind']}")


def _heavy_contours(episode: RemoteEpisode) -> list[dict[str, object]]:
    """As many contours and vertices as are allowed, as nested circles over the middle of the grid."""
    grid = episode.brief()["task"]["params"]["grid"]
    x, y = grid["x0"] + grid["dx"] * grid["nx"] / 2, grid["y0"] + grid["dy"] * grid["ny"] / 2
    angles = np.linspace(0, math.tau, 500, endpoint=False)
    radii = abs(grid["dy"]) * grid["ny"] * np.linspace(0.1, 0.01, 100)
    rings = (np.c_[x + radius * np.cos(angles), y + radius * np.sin(angles)] for radius in radii)
    return [{"event": 0, "probability": 0.1, "ring": ring.round(5).tolist()} for ring in rings]


@contextmanager
def _heavy_calls_in_flight(client: Client, task_set: str) -> Iterator[threading.Event]:
    """Sends all the calls at once, each in its own run. The event is set when the last has been answered."""
    episodes = [next(_grid_episodes(client, task_set)) for _ in range(HEAVY_CALLS)]
    contours, answered = _heavy_contours(episodes[0]), threading.Event()

    def call_all() -> None:
        try:
            with ThreadPoolExecutor(HEAVY_CALLS) as threads:
                list(
                    threads.map(lambda episode: episode.call("upload_polygons", contours=contours), episodes)
                )
        finally:
            answered.set()

    with ThreadPoolExecutor(1) as background:
        calling = background.submit(wall_seconds, call_all)
        yield answered
        print(f"  All {HEAVY_CALLS} calls were answered, in {calling.result():.0f} s", flush=True)


def light_pages(stack: Stack, client: Client, task_set: str) -> None:
    """Times two light pages in turn: before the heavy calls, during them, and after them."""
    statuses: Counter[int] = Counter()
    with httpx.Client(
        base_url=stack.url, cookies={"sessionid": stack.shell(_SESSION)}, trust_env=False
    ) as visitor:
        pages = ("/healthz", "/jobs/")

        def visit() -> list[float]:
            time.sleep(0.1)
            replies = [visitor.get(page, timeout=60) for page in pages]
            statuses.update(reply.status_code for reply in replies)
            return [reply.elapsed.total_seconds() for reply in replies]

        idle, busy = [visit() for _ in range(55)][5:], []
        with _heavy_calls_in_flight(client, task_set) as answered:
            while not answered.is_set():
                busy.append(visit())
        idle += [visit() for _ in range(50)]
    print(f"  The light pages' statuses: {dict(statuses)}")
    for page, calm, loaded in zip(pages, 1000 * np.array(idle).T, 1000 * np.array(busy).T, strict=True):
        (usual, usual_tail), (slowed, slowed_tail) = (
            np.percentile(times, [50, 95]) for times in (calm, loaded)
        )
        print(
            f"{page}: idle {usual:.0f} ms, with heavy calls {slowed:.0f} ms, {slowed / usual:.1f} times "
            f"(medians; 95th percentiles {usual_tail:.0f} and {slowed_tail:.0f} ms; slowest of {len(loaded)}, "
            f"{loaded.max():.0f} ms)",
            flush=True,
        )


def wait_for_a_worker(stack: Stack, slow_set: str, small_set: str) -> None:
    """Another person's one-episode run, three times, while CONUS episodes fill both workers."""
    long_run = stack.shell(_START_RUN.format(owner="heavy", episodes=SLOW_EPISODES, task_set=slow_set))
    eventually(
        lambda: (
            stack.sql("SELECT count(*) FROM jobs_job WHERE kind = 'runs.play' AND state = 'running'")
            >= [(2,)]
        )
    )
    opened = (
        "SELECT extract(epoch FROM opened_at - created_at)::float FROM runs_run run, runs_storedepisode"
        " WHERE run.id = %s AND run_id = run.id AND run.state = 'finished'"
    )
    waits = []
    for _ in range(3):
        run = stack.shell(_START_RUN.format(owner="light", episodes=1, task_set=small_set))
        waits.append(eventually(lambda run=run: stack.sql(opened, run))[0][0])
    [(closed, planned)] = stack.sql(
        "SELECT count(*) FILTER (WHERE state = 'closed'), count(*) FROM runs_storedepisode WHERE run_id = %s",
        long_run,
    )
    print(
        f"A one-episode run opened its episode after {statistics.median(waits):.1f} s (at most {max(waits):.1f} s), "
        f"while another person's run had closed {closed} of {planned:,} CONUS episodes"
    )


def main() -> None:
    radar = real_data() / "radar" / "mrms_preciprate_20190610"
    with closing(Stack(OMP_NUM_THREADS="1")) as stack:
        print("Ingesting 36 CONUS frames and posing their tasks, which takes over a minute", flush=True)
        conus = _task_set(stack, "conus", radar, limit=None)
        small = _task_set(stack, "storm", write_radar(stack.home / "storm.nc", moving_storm(12)), limit=1)
        heavy, _ = (_client_of_new_user(stack, name) for name in ("heavy", "light"))
        stack.up(workers=2)
        conus_memory(stack, heavy, conus)
        light_pages(stack, heavy, conus)
        wait_for_a_worker(stack, conus, small)
        print(f"Load average at the end: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
