from django.template.loader import render_to_string
from django.urls import reverse

from benchmark.contracts.protocol import Protocol
from benchmark.ranking.boards import build_boards
from tests.support.boards import ENTRY, items_of
from wrb_web.leaderboard.charts import Suite, entry_colours, front_chart, scores_caption, scores_chart
from wrb_web.leaderboard.presentation import gap_notice, present


def test_a_track_that_no_entry_finished_is_explained():
    board = {"columns": ["gwas", "T1", "T2"], "rows": [{"complete": ["T2"]}, {"complete": []}]}
    assert gap_notice(board).startswith("T1 cannot be scored")
    board["rows"][1]["complete"] = ["T1"]
    assert gap_notice(board) == ""


def test_the_mode_gap_and_the_human_baseline_lead_to_the_entrys_items():
    items = [
        *items_of("weak", [0.1, 0.2]),
        *items_of("strong", [0.8, 0.9]),
        *items_of("strong", [0.6, 0.7], board={"mode": "chain"}),
        *items_of("people", [0.5, 0.5]),
    ]
    entries = {"weak": ENTRY, "strong": ENTRY, "people": {**ENTRY, "person": True}}
    chain, oracle = (
        render_to_string(
            "leaderboard/board.html",
            {"board": present(board, entries), "linked": True, "version": {"name": "v1"}, "number": 1},
        )
        for board in build_boards(items, entries, Protocol())
    )
    strong, weak = (reverse("leaderboard:entry", args=["v1", 1, row]) for row in (1, 2))
    assert f'<a href="{strong}">strong</a>' in chain.partition("Gap between the modes")[2]
    assert f'<a href="{weak}?track=T1">weak</a>' in oracle.partition("Human baseline")[2]


def test_the_informed_agent_is_a_line_of_the_chart_and_no_entry_in_it():
    rows = [
        {"entry": entry, "scores": {"T1": {"value": value, "interval": None}}}
        for entry, value in (("oracle-health (unranked)", 0.7), ("fixed-sop", 0.4))
    ]
    key = scores_chart({"columns": ["T1"], "rows": rows}, Suite()).key
    assert [(mark.name, mark.points[0][1]) for mark in key[1:]] == [
        ("Best script", 0.4),
        ("Informed agent", 0.7),
        ("fixed-sop", 0.4),
    ]


def test_the_caption_explains_only_the_lines_that_are_drawn():
    def caption(*entries):
        rows = [{"entry": entry, "scores": {"T1": {"value": 0.5, "interval": None}}} for entry in entries]
        return scores_caption(scores_chart({"columns": ["T1"], "rows": rows}, Suite()))

    assert caption("persistence") == ""
    assert caption("fixed-sop") == "The best script follows fixed rules."
    assert "script" not in caption("oracle-health") and "informed" in caption("oracle-health")
    assert "The room between" in caption("fixed-sop", "oracle-health")


def test_an_entry_below_the_informed_agent_keeps_its_colour_on_the_fronts():
    rows = [
        {"entry": entry, "scores": {"T1": {"value": 0.5, "interval": None}}, "fronts": [], "x": 1, "y": 1}
        for entry in ("oracle-health (unranked)", "persistence")
    ]
    board = {"columns": ["T1"], "rows": rows}
    coloured = [{**row, "colour": entry_colours(board)[row["entry"]]} for row in rows]
    informed, entry = front_chart(coloured, "quality-cost", "x", "", "y", "").key[-2:]
    assert informed.colour != entry.colour == scores_chart(board, Suite()).key[-1].colour
