import numpy as np
import pytest

from benchmark.contracts.protocol import PROTOCOL_2, Protocol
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


def test_a_lower_score_never_has_a_better_rank():
    # The erratic entry is worst, but too uncertain to be told from any other.
    scores = {"best": [0.9] * 6, "good": [0.6] * 6, "fair": [0.3] * 6, "erratic": [-5, 4, -4, 3, 2, -0.72]}
    items = [item for name, utilities in scores.items() for item in items_of(name, utilities)]
    for rules, ranks in ((1, [1, 2, 3, 1]), (2, [1, 2, 3, 3])):
        [board] = build_boards(items, dict.fromkeys(scores, ENTRY), Protocol(), rules)
        assert [rows_of(board)[name]["scores"]["T1"]["rank"] for name in scores] == ranks


def test_a_track_with_too_few_answers_is_not_ranked():
    def shy(name, track):
        return [{**item, "outcome": "abstained"} for item in items_of(name, [0.0] * 40, track=track)]

    items = items_of("half", [0.5] * 40) + shy("half", "T2") + shy("silent", "T1") + shy("silent", "T2")
    [board] = build_boards(items, {"half": ENTRY, "silent": ENTRY}, PROTOCOL_2)
    half, silent = board["rows"]
    assert [cell["rank"] for cell in half["scores"].values()] == [1, None]
    assert (half["gate"], silent["unranked"]) == ("too few answers", "Too few answers on T1, T2")


def test_forecasters_are_resampled_beside_a_board_and_no_spread_gives_no_interval():
    def interval(*people, agent=(0.5,) * 40):
        answers = [{**item, "forecaster": str(n)} for n, own in enumerate(people) for item in own]
        [board] = boards_of(items_of("agent", agent), answers, people={"person": True})
        return board["people"][0]["interval"]

    # Every family agrees that people lead by 0.1. The two forecasters do not agree.
    assert interval(items_of("people", [0.3] * 40), items_of("people", [0.9] * 40)) == pytest.approx(
        [-0.2, 0.4]
    )
    assert interval(items_of("people", [0.6] * 40)) is None
    assert interval(items_of("people", [0.3]), items_of("people", [0.9])) is None
