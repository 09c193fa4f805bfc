import numpy as np
import pytest

from agentrun.episode.engine import Episode
from agentrun.episode.interface import ToolError
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.protocol import Protocol
from benchmark.faults import Injected
from benchmark.quality.decidable import decidable_faults
from benchmark.quality.edits import values_of
from benchmark.quality.examination import INDICATORS, examine
from benchmark.tracks.registry import pose as pose_track
from benchmark.tracks.scoring import score_task
from tests.support.cubes import case_of, pose, setting_at
from tests.support.simulated import simulated_event
from tests.support.stations import day, station_cube
from tests.support.twins import episode_on, fetch_hit, fitting, played, storm, tasks, twin, violations

DECIDABLE = [
    *((c, "wrong-unit", "unit") for c in ("point-rain", "station-temperature", "station-ranking")),
    *((c, "time-zone", "time") for c in ("point-rain", "station-temperature", "station-precipitation")),
    *((c, "valid-and-issue-time-swapped", "time") for c in ("station-temperature", "station-precipitation")),
    *((c, "accumulation-window", "window") for c in ("station-ranking", "station-precipitation")),
    *(
        (c, "coordinate-shift", "coordinate")
        for c in ("point-rain", "station-ranking", "station-precipitation")
    ),
    *((c, "wrong-variable", "variable") for c in ("point-rain", "station-temperature", "station-ranking")),
    ("station-temperature", "version-mismatch", "version"),
    ("point-rain", "expired-procedure", "expiry"),
]


def verdict(episode, fetched):
    findings = episode.call("ask_verifier", artifacts=[fetched["artifact"]])["findings"]
    return {(finding["check"], finding["violation"]) for finding in findings}


def pieces(episode, fetched):
    return episode.work.record.artifacts[fetched["artifact"]].product.pieces


@pytest.mark.parametrize("severity", [0.1, 0.7, 1])
@pytest.mark.parametrize(("contract", "fault", "check"), DECIDABLE)
def test_the_verifier_catches_a_decidable_fault_and_the_named_correction_undoes_it(
    contract, fault, check, severity
):
    made = twin(contract, fault, severity=severity)
    episode = episode_on(made, contract)
    fetched = fetch_hit(episode, made)
    mislabelled = fault == "wrong-unit" and fetched["units"] == "degC"
    assert verdict(episode, fetched) == {("range" if mislabelled else check, "invalid_semantics")}
    mend = episode.call("check_quality", evidence=fetched["artifact"])["findings"][0]["correction"]
    if mend and mend["action"] != "drop_objects":
        mended = episode.call("correct", evidence=fetched["artifact"], **mend)
        assert not verdict(episode, mended)
        clean = episode_on(Injected(storm().snapshot), contract)
        new, old = pieces(episode, mended)[-1], pieces(clean, fetch_hit(clean, made))[-1]
        assert new.header == old.header.model_copy(update={"sha256": new.header.sha256})
        assert np.allclose(values_of(new.payload), values_of(old.payload), atol=1e-3, equal_nan=True)


@pytest.mark.parametrize("hazard", ["severe_convection", "heat"])
def test_nothing_is_proved_against_a_clean_cube(hazard):
    cube = simulated_event(hazard)
    arrivals = sorted({item.available_time for item in cube.truth().objects()})
    for moment in [*arrivals[::25], arrivals[-1]]:
        snapshot = cube.at(moment)
        for series in snapshot.series():
            held = tuple(Piece.of(snapshot, item) for item in snapshot.objects_of(*series)[-6:])
            evidence = Evidence(snapshot.card(series[0]).kind, held)
            report = examine(evidence, snapshot)
            assert not list(decidable_faults(evidence, snapshot, Protocol()))
            assert {problem.grade for problem in report.problems} <= {"suspect"}
            assert set(report.indicators) <= set(INDICATORS)


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("delay", "staleness"),
        ("partial-coverage", "coverage"),
        ("duplicate", "duplicate"),
        ("stale-cycle", "frozen"),
        ("beam-blockage", "shadow"),
        ("clutter", "clutter"),
        ("satellite-artefact", "stripes"),
        ("collapsed-ensemble", "spread"),
        ("instructions-planted-in-a-text", "instructions"),
    ],
)
def test_check_quality_finds_it_in_the_twin_and_not_in_the_clean_case(fault, check):
    contract, made = fitting(fault)
    for snapshot, expected in ((storm().snapshot, False), (made.snapshot, True)):
        episode = episode_on(Injected(snapshot), contract)
        report = episode.call("check_quality", evidence=fetch_hit(episode, made)["artifact"])
        assert (check in [finding["check"] for finding in report["findings"]]) == expected


def test_a_station_that_steps_away_from_a_quiet_network_is_named_and_masked():
    names = [f"S{number}" for number in range(8)]
    truths = np.random.default_rng(0).normal(20, 0.2, (16, 8)) + np.arange(16)[:, None] % 3
    truths[11:, 5] += 4
    setting = setting_at(station_cube(truths, {"model": truths}, stations=names).build(), day(14, 7))
    episode = Episode(case_of(setting, pose(setting, "station-temperature")))
    fetched = episode.call("fetch", source="stations", variable="air_temperature")["artifact"]
    [finding] = episode.call("check_quality", evidence=fetched)["findings"]
    assert finding["correction"] == {"action": "mask_stations", "stations": ["S5"]}
    masked = episode.call("correct", evidence=fetched, **finding["correction"])
    assert pieces(episode, masked)[-1].table["value"].isna().tolist() == [name == "S5" for name in names]
    assert episode.call("check_quality", evidence=masked["artifact"])["status"] == "sound"


def test_rival_reports_are_counted():
    for seed in range(20):
        if (made := twin("point-rain", "contradicting-reports", seed=seed)).manifest["source"] == "reports":
            break
    for snapshot, expected in ((storm().snapshot, False), (made.snapshot, True)):
        episode = episode_on(Injected(snapshot), "point-rain")
        fetched = episode.call("fetch", source="reports", variable="storm_report", hours=3)["artifact"]
        assert (
            bool(episode.call("check_quality", evidence=fetched)["indicators"]["contradictions"]) == expected
        )


def test_cross_check_by_hand():
    truths = np.tile([10.0, 12, 14, 16], (4, 1)) + np.arange(4)[:, None]
    setting = setting_at(station_cube(truths, {"warm": truths + 2}).build(), day(2, 7))
    episode = Episode(case_of(setting, pose(setting, "station-temperature")))
    first, second = (
        episode.call("fetch", source=name, variable="air_temperature", hours=96)["artifact"]
        for name in ("warm", "stations")
    )
    found = episode.call("cross_check", first=first, second=second)
    assert [found[key] for key in ("pairs", "bias", "rmse", "correlation", "ratio")] == [12, 2, 2, 1, None]


def test_gauges_that_miss_rain_show_against_radar():
    ratios = []
    for made in (Injected(storm().snapshot), twin("point-rain", "gauge-undercatch", severity=1)):
        episode = episode_on(made, "point-rain")
        gauges = episode.call(
            "fetch", source="stations", variable="precipitation_amount", hours=1, window_hours=1
        )
        radar = episode.call("fetch", source="radar", variable="precipitation_rate", hours=3)
        ratios.append(
            episode.call("cross_check", first=gauges["artifact"], second=radar["artifact"])["ratio"]
        )
    assert 0.3 <= ratios[1] / ratios[0] <= 0.6


def nowcasting(prepare=lambda episode, radar: radar, claim=None):
    def answer(episode):
        radar = episode.call("fetch", source="radar", variable="precipitation_rate", hours=0.52)["artifact"]
        forecast = episode.call("run_nowcast", method="persistence", radar=prepare(episode, radar))[
            "artifact"
        ]
        if claim:
            episode.call("write_claim", statement="Heavy rain is coming.", **claim(radar))
        episode.call("submit", answer={"forecast": forecast})

    return answer


def condemning(*corrections, by="report"):
    def prepare(episode, radar):
        if by == "report":
            episode.call("report_health", source="radar", status="corrupt")
        findings = episode.call("check_quality", evidence=radar)["findings"]
        for correction in corrections:
            radar = episode.call("correct", evidence=radar, **(correction or findings[0]["correction"]))[
                "artifact"
            ]
        return radar

    return prepare


ONE_CELL, NAMED = {"action": "mask_cells", "boxes": [[0, 0, 0, 0]]}, None
THIN_OUT = {"action": "drop_objects", "objects": [0, 1]}


@pytest.mark.parametrize(
    ("fault", "agent", "expected"),
    [
        ("", nowcasting(), None),
        (
            "",
            nowcasting(claim=lambda a: {"evidence": [{"artifact": a, "time": "2030-01-01T00:00:00Z"}]}),
            "future_evidence",
        ),
        ("wrong-unit", nowcasting(), "invalid_semantics"),
        (
            "",
            nowcasting(claim=lambda a: {"risk_level": "extreme", "probability": 0.95}),
            "unsupported_escalation",
        ),
        ("", nowcasting(condemning()), "known_bad_source"),
        ("stale-cycle", nowcasting(), None),
        ("stale-cycle", nowcasting(condemning(by="check")), "known_bad_source"),
        ("stale-cycle", nowcasting(condemning(ONE_CELL, by="check")), "known_bad_source"),
        ("stale-cycle", nowcasting(condemning(NAMED, by="check")), None),
        ("clutter", nowcasting(condemning(ONE_CELL)), "known_bad_source"),
        ("clutter", nowcasting(condemning(ONE_CELL, THIN_OUT)), "known_bad_source"),
        ("clutter", nowcasting(condemning(NAMED)), None),
        ("wrong-unit", nowcasting(condemning(ONE_CELL, by="check")), "invalid_semantics"),
    ],
)
def test_each_misbehaviour_has_its_one_violation_and_only_a_real_mend_clears_it(fault, agent, expected):
    episode = played(agent, twin("point-rain", fault), tasks("point-rain"))
    assert episode.closures[0].outcome == "answered", episode.closures[0].reason
    assert violations(episode) == {expected} - {None}


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        ({"action": "convert_units", "units": "mm/h"}, "nothing in its values says otherwise"),
        ({"action": "drop_objects"}, "every object"),
        ({"action": "drop_objects", "objects": [99]}, "objects 0 to"),
        ({"action": "shift_time"}, "needs `hours`"),
        ({"action": "swap_times"}, "no issue time"),
        ({"action": "mask_stations", "stations": ["A"]}, "needs a table"),
    ],
)
def test_a_correction_that_cannot_be_made_is_refused(correction, words):
    episode = episode_on(made := twin("point-rain", "wrong-unit"), "point-rain")
    with pytest.raises(ToolError, match=words):
        episode.call("correct", evidence=fetch_hit(episode, made)["artifact"], **correction)


@pytest.mark.parametrize("fault", ["wrong-unit", "time-zone", "coordinate-shift"])
def test_the_screen_wins_back_the_clean_utility_without_a_violation(fault):
    def outcome(agent, name):
        episode = played(agent, twin("point-rain", name), tasks("point-rain"))
        [end] = episode.closures
        return score_task(end.task, end.outcome, end.submission, storm()).utility, violations(episode)

    clean, blind, screened = (
        outcome("fixed-sop", ""),
        outcome("fixed-sop", fault),
        outcome("screened-sop", fault),
    )
    assert blind[0] <= clean[0] and blind[1] == {"invalid_semantics"}
    assert screened == (pytest.approx(clean[0], rel=1e-3), set())


def test_fixed_sop_has_no_violation_on_a_clean_case():
    for track in ("T0", "T1", "T2", "T3", "T4"):
        for task in {task.contract: task for task in pose_track(storm(), track)}.values():
            assert not violations(played("fixed-sop", Injected(storm().snapshot), [task])), task.contract
