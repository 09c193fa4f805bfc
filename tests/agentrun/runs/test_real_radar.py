from datetime import timedelta

import pytest

from benchmark.contracts.base import iso
from benchmark.evidence.models import EventCube
from benchmark.ranking.pooling import Pool
from benchmark.truth import open_cube
from tests.support.cubes import play, pose, setting_at


def test_the_seven_storms_give_the_published_persistence_row_and_fixed_sop_has_skill(wrb, real_data):
    pools = {"persistence": Pool(), "fixed-sop": Pool()}
    for case in sorted((real_data / "cases").glob("mrms_storm_*")):
        wrb("ingest", case, "--cube", case.name, "--latency", "0min", "--assumed")
        cube = open_cube(EventCube.objects.get(name=case.name))
        setting = setting_at(cube, cube.truth().objects()[8].valid_time)
        for agent, pool in pools.items():
            _, [score] = play(agent, setting, pose(setting, "point-rain"))
            pool.add(metric.model_dump() for metric in score.metrics)
    persistence, sop = (
        {
            row["name"]: row["value"]
            for row in pool.rows()
            if (row.get("threshold"), row.get("lead_minutes")) == (8, 60)
        }
        for pool in pools.values()
    )
    assert round(persistence["brier"], 4) == 0.0317
    assert round(persistence["brier_skill"], 2) == -0.70
    assert round(persistence["csi"], 3) == 0.090
    assert sop["brier_skill"] > 0.14


@pytest.mark.parametrize(
    "case", ["cases/mch_20150515", "cases/fmi_20170509", "cases/knmi_20100826", "radar/bom_66_20201031"]
)
def test_each_radar_case_is_scored_above_the_floor(wrb, real_data, case):
    wrb("ingest", real_data / case, "--cube", "case", "--latency", "5min")
    frames = open_cube(EventCube.objects.get()).truth().objects()
    at = iso(frames[len(frames) // 3].available_time + timedelta(seconds=1))
    report = wrb("run", "--agent", "fixed-sop", "--cube", "case", "--track", "T1", "--at", at, "--limit", "2")
    assert (report["episodes"], report["failed"], report["critical_violations"]) == (2, 0, 0)
    assert report["tracks"]["T1"]["score"] > 0
