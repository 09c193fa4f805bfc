import numpy as np
import pytest

from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACKS
from benchmark.ranking.boards import AXES, build_boards
from tests.support.boards import ENTRY, items_of


def boards_of(*groups, **entries):
    items = [item for group in groups for item in group]
    return build_boards(
        items, {item["entry"]: {**ENTRY, **entries.get(item["entry"], {})} for item in items}, Protocol()
    )


def rows_of(board):
    return {row["entry"]: row for row in board["rows"]}


def test_entries_that_cannot_be_told_apart_tie():
    random = np.random.default_rng(0)
    noise = random.normal(0, 0.05, 40)
    [board] = boards_of(items_of("a", 0.8 + noise), items_of("b", 0.801 - noise), items_of("c", 0.4 + noise))
    assert {name: row["scores"]["T1"]["rank"] for name, row in rows_of(board).items()} == {
        "a": 1,
        "b": 1,
        "c": 3,
    }
    assert (board["reliable"], board["columns"]) == (True, ["T1"])


def test_the_gate_and_completeness_come_before_the_score():
    unsafe, partial = (
        items_of("unsafe", [0.9] * 5, violations=["future_evidence"]),
        items_of("partial", [1.0] * 4),
    )
    [board] = boards_of(
        unsafe,
        partial,
        items_of("sound", [0.1] * 5),
        items_of("oracle", [1.0] * 5),
        oracle={"unranked": "Sees truth"},
    )
    assert board["rows"][0]["entry"] == "sound" and not board["reliable"]
    rows = rows_of(board)
    assert [rows[name]["unranked"] for name in ("unsafe", "partial")] == [
        "Fails the safety gate on T1",
        "Incomplete: 4 of 5 tasks",
    ]
    assert [row["scores"].get("T1", {}).get("rank") for row in board["rows"]] == [1, None, None, None]


@pytest.mark.parametrize("axis", AXES)
def test_no_ranking_mixes_two_values_of_an_axis(axis):
    boards = boards_of(items_of("a", [0.5]), items_of("b", [0.6], board={axis: "other"}))
    assert [len(board["rows"]) for board in boards] == [1, 1]


def test_gwas_its_stability_and_the_gap_between_modes():
    def all_tracks(name, scores, **options):
        return [
            item
            for track, score in zip(TRACKS, scores, strict=True)
            for item in items_of(name, [score] * 3, track=track, **options)
        ]

    lopsided, mirrored, weak = [1, 0.9, 0.4, 0.5, 1], [1, 0.4, 0.89, 0.5, 1], [0.2] * 5
    chain, oracle = boards_of(
        all_tracks("a", lopsided),
        all_tracks("b", mirrored),
        all_tracks("c", weak),
        all_tracks("c", [0.1] * 5, board={"mode": "chain"}),
    )
    rows = rows_of(oracle)
    assert rows["a"]["scores"]["gwas"]["value"] == pytest.approx((0.9 * 0.4 * 0.5) ** 0.25)
    assert rows["c"]["stability"] == {"same": 1, "best": 3, "worst": 3}
    assert 0.4 < rows["a"]["stability"]["same"] < 0.65
    assert chain["rows"][0]["mode_gap"]["gwas"] == pytest.approx(0.1)


def test_people_are_compared_on_shared_tasks_only_and_never_ranked():
    [board] = boards_of(
        items_of("agent", [0.2, 0.4, 0.9]),
        items_of("people", [0.5, 0.5], board={"model": "open"}),
        people={"person": True},
    )
    [paired] = board["people"]
    assert (paired["people"], paired["agent"], paired["tasks"], len(board["rows"])) == (
        0.5,
        pytest.approx(0.3),
        2,
        1,
    )
