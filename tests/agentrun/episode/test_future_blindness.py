"""Change or delete all that arrived after the decision, and no tool result may change by a byte."""

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from benchmark.contracts import snapshot
from tests.support.cubes import GRID, CubeBuilder, case_of, minute, moving_storm, pose, setting_at

FRAMES = moving_storm()
futures = st.lists(
    st.fixed_dictionaries(
        {
            "source": st.sampled_from(["radar", "later-radar"]),
            "variable": st.sampled_from(["precipitation_rate", "reflectivity"]),
            "valid": st.integers(0, 15).map(lambda step: step * 10),
            "late_by": st.none() | st.floats(0.001, 200),
            "revision": st.integers(0, 2),
            "value": st.floats(0, 500),
        }
    ),
    max_size=4,
)


def everything_received(cube, time, tasks):
    episode = Episode(case_of(setting_at(cube, time), tasks, budget="high"))
    received = [episode.brief()]

    def call(tool, **arguments):
        try:
            received.append(episode.call(tool, **arguments))
        except ToolError as error:
            received.append({"error": (error.code, str(error))})
        return received[-1]

    call("list_sources")
    for source in ("radar", "later-radar"):
        call("report_health", source=source, status="healthy")
        for variable in ("precipitation_rate", "reflectivity"):
            fetched = call("fetch", source=source, variable=variable, hours=5, until=minute(500))
            artifact = fetched.get("artifact", "none")
            call("ask_verifier", artifacts=[artifact])
            call("run_nowcast", method="persistence", radar=artifact)
    call("abstain")
    return received, [entry.text for entry in episode.ledger.entries]


def check_blindness(decision, kept_frames, future):
    time = minute(decision)
    original = CubeBuilder().radar(FRAMES).build()
    changed = CubeBuilder().radar(FRAMES[: max(kept_frames, (decision - 5) // 10 + 1)])
    for item in future:
        arrival = None if item["late_by"] is None else minute(decision + item["late_by"])
        field = GRID.field(np.full(GRID.shape, item["value"]), units="")
        header = {"revision": item["revision"], "model_version": "next"}
        changed.add(
            item["source"], "radar", item["variable"], field, minute(item["valid"]), arrival, **header
        )
    tasks = pose(setting_at(original, time), "point-rain")
    assert everything_received(changed.build(), time, tasks) == everything_received(original, time, tasks)


def blindness_property(**options):
    cases = given(decision=st.integers(5, 100), kept_frames=st.integers(0, 16), future=futures)
    revision = {"source": "radar", "variable": "precipitation_rate", "valid": 20, "revision": 1, "value": 9}
    revised = example(decision=40, kept_frames=16, future=[{**revision, "late_by": 1}])
    return settings(deadline=None, database=None, max_examples=40, **options)(revised(cases(check_blindness)))


def test_tool_results_do_not_depend_on_the_future():
    blindness_property()()


@pytest.mark.parametrize("leak", ["ten minutes early", "lists every series", "applies revisions early"])
def test_the_property_fails_when_the_gate_is_broken(monkeypatch, leak):
    arrived = snapshot._Timeline.arrived
    if leak == "ten minutes early":
        monkeypatch.setattr(
            snapshot._Timeline, "arrived", lambda line, t: arrived(line, t + (minute(10) - minute(0)))
        )
    elif leak == "lists every series":
        monkeypatch.setattr(snapshot._Gate, "series", lambda gate: list(gate._cube.timelines))
    else:
        monkeypatch.setattr(
            snapshot._Timeline, "_stands", lambda line, index, _: index not in line.replaced_at
        )
    with pytest.raises(AssertionError):
        blindness_property(
            phases=[Phase.explicit, Phase.generate], derandomize=True, report_multiple_bugs=False
        )()
