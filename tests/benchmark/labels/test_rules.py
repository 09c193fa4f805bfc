import numpy as np
import pandas as pd
import pytest

from benchmark.contracts.protocol import Protocol
from benchmark.labels.rules.facts import documented_facts
from benchmark.labels.rules.natural_faults import natural_faults
from benchmark.labels.rules.places import region_of
from benchmark.labels.rules.situation import outcome_tags, situation
from tests.support.cubes import GRID, CubeBuilder, minute

DAY = 24 * 60


def core(rate, cells):
    """Each cell is 16 km²."""
    return np.where(np.arange(GRID.nx * GRID.ny).reshape(GRID.shape) < cells, rate, 0)


def table(time, values, **columns):
    usual = {
        "station": "A",
        "latitude": 35.0,
        "longitude": -97.0,
        "member": "",
        "window_hours": 0.0,
        "flag": "",
    }
    return pd.DataFrame({**usual, "valid_time": time.replace(tzinfo=None), "value": values, **columns})


def described(builder, now):
    cube = builder.build()
    seen = situation(cube.at(now), Protocol())
    return seen.regime, outcome_tags(seen, cube.truth(), now, Protocol())


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (core(0, 0), core(50, 13), ("quiet", ["severe"])),
        (core(0, 0), core(50, 12), ("quiet", ["near-miss"])),
        (core(16, 4), core(16, 3), ("convective", ["null"])),
        (core(2, 313), core(2, 313), ("wet", ["ordinary"])),
    ],
)
def test_the_regime_comes_from_what_is_visible_and_the_outcome_from_what_follows(before, after, expected):
    assert described(CubeBuilder().radar([before, before, after]), minute(15)) == expected


@pytest.mark.parametrize(
    ("forecasts", "observed", "expected"),
    [
        ((36, 34), [35.0], ("hot", ["severe"])),
        ((36, 32), [33.0], ("hot", ["near-miss", "conflict"])),
        ((33, 30), [32.9], ("hot", ["null"])),
        ((30, 30), [np.nan], ("quiet", [])),
    ],
)
def test_heat_is_judged_against_the_protocols_threshold(forecasts, observed, expected):
    builder, valid = CubeBuilder(), minute(DAY)
    for name, value in zip("ab", forecasts, strict=True):
        rows = table(valid, [value])
        builder.add(name, "model", "air_temperature_max", rows, valid, minute(60), issue_time=minute(0))
    builder.add("stations", "station", "air_temperature_max", table(valid, observed), valid, minute(DAY + 9))
    assert described(builder, minute(60)) == expected


def test_gaps_late_arrivals_and_flags_are_found():
    builder = CubeBuilder()
    for time, lag in ((0, 5), (10, 5), (30, 5), (40, 5), (50, 30), (60, 5)):
        field = GRID.field(core(1, time), units="mm h-1")
        builder.add("radar", "radar", "precipitation_rate", field, minute(time), minute(time + lag))
    rows = table(minute(0), [99.0], flag="out_of_range")
    truth = builder.add("stations", "station", "air_temperature", rows, minute(0), minute(5)).build().truth()
    found = [(fault["kind"], fault["time"][11:16]) for fault in natural_faults(truth, minute(65))]
    assert found == [("flagged", "18:00"), ("gap", "18:20"), ("late", "18:50")]
    assert "late" not in {fault["kind"] for fault in natural_faults(truth, minute(80))}


def test_facts_keep_their_words_their_publication_and_their_inconsistencies():
    remarks = ["Hail of 2.5 cm in town", "Hail of 2.00 inches", "3 in the barn were hurt"]
    rows = table(minute(10), [1, 1, 1], event="hail", magnitude=1.0, magnitude_units="in", remarks=remarks)
    builder = CubeBuilder().add("reports", "report", "storm_report", rows, minute(10), minute(40))
    warning = {"text": "A /O.NEW/ B", "expires": minute(50).isoformat(), "segments": [{"vtec": ["/O.NEW/"]}]}
    truth = builder.add("office", "text", "warning", warning, minute(5), minute(6)).build().truth()
    facts = documented_facts(truth, minute(0), minute(120))
    assert [(fact["words"], fact["published"][11:16], fact["inconsistencies"]) for fact in facts] == [
        ("2.5 cm", "18:40", []),
        ("2.00 inches", "18:40", ["the remarks give another magnitude"]),
        (remarks[2], "18:40", []),
        ("/O.NEW/", "18:06", ["it names no area"]),
    ]
    assert facts[0]["span"] == [8, 14]
    assert documented_facts(truth, minute(50), minute(120)) == []


def test_regions():
    boxes = [(-98, 35, -97, 36), (-94, 44, -93, 45), (-125, 25, -67, 49), (7, 46, 9, 47), None]
    assert list(map(region_of, boxes)) == ["south", "upper-midwest", "continental", "elsewhere", "unknown"]
