"""The bytes that a scripted T1 episode of ten turns sends to a stand-in model, under each protocol."""

import tempfile
from pathlib import Path

import pytest

from agentrun.evaluation import weather
from agentrun.evaluation.evaluating import play_set
from agentrun.evaluation.participants import Participant
from agentrun.evaluation.staging import PlayRules
from agentrun.evaluation.workers import Workers
from benchmark.contracts.protocol import protocol_numbered
from benchmark.tasks.posed import PosedSet, pose_set
from benchmark.tasks.selection import Selection
from tests.support.model_server import scripted_model
from tests.support.scripted_forecaster import in_ten_turns


def point_rain_tasks(folder: Path, protocol: int) -> PosedSet:
    """Of one simulated event."""
    cubes = weather.simulated_cubes(folder, 1, 0, Workers(1), lambda *_: None)
    selection = Selection.model_validate({"cubes": ["event"], "tracks": ["T1"], "protocol": protocol})
    posed = pose_set(cubes, protocol_numbered(protocol), selection, lambda *_: None, map)
    return posed.model_copy(update={"tasks": [task for task in posed.tasks if task.contract == "point-rain"]})


def main() -> None:
    for protocol in (1, 2):
        with (
            tempfile.TemporaryDirectory() as folder,
            pytest.MonkeyPatch.context() as patch,
            scripted_model(patch, in_ten_turns) as server,
        ):
            posed = point_rain_tasks(Path(folder), protocol)
            first = posed.model_copy(update={"tasks": posed.tasks[:1]})
            play_set(Participant("direct-tools"), first, PlayRules(), Workers(1))
        sent = [int(headers["Content-Length"]) for headers in server.headers]
        print(f"Protocol {protocol}: first request {sent[0]:,} bytes; {len(sent)} requests {sum(sent):,}")
