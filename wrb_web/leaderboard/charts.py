"""A board's charts: its scores against the reference lines, and its Pareto fronts."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from benchmark.contracts.task import TRACK_TITLES
from benchmark.displays.figures import Chart, Mark, series_colour
from benchmark.ranking.published import Board, Row
from benchmark.suites.reference import INFORMED, SCRIPTS, shipped_table
from wrb_web.leaderboard.models import Version

MOST_ENTRIES = 6
_HALF_WIDTH = 0.42
_SCRIPT_LINE, _INFORMED_LINE = "Best script", "Informed agent"


class Suite(NamedTuple):
    """What a board's runs say of the suite that they played."""

    name: str = ""
    split: str = ""
    digest: str = ""
    public_truth: bool = False


def suite_of(version: Version, board: Board) -> Suite:
    runs = version.runs.filter(task_set__simulated=board["axes"]["data"] == "simulated")
    cards = [card for card in runs.values_list("task_set__card", flat=True).distinct() if "suite" in card]
    public = any(card.get("public_truth") for card in cards)
    played = {(card["suite"], " ".join(card["splits"]), card.get("digest", "")) for card in cards}
    return Suite(*played.pop(), public) if len(played) == 1 else Suite(public_truth=public)


def _agent(row: Row) -> str:
    return row["entry"].removesuffix(" (unranked)")


def _references(board: Board, suite: Suite) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each line's name, colour and score by track: from the board's own rows, or else as the suite ships them."""
    table = shipped_table(suite.name) if suite.name else None
    split = table.splits.get(suite.split) if table and table.digest == suite.digest else None
    shipped = {
        agent: {track: figure.score for track, figure in tracks.items() if figure.score is not None}
        for agent, tracks in (split.scores.items() if split else ())
    }
    own = {
        _agent(row): {name: cell["value"] for name, cell in row["scores"].items()} for row in board["rows"]
    }
    yield "Floor: climatology", "border-strong", dict.fromkeys(board["columns"], 0.0)
    for name, colour, agents in ((_SCRIPT_LINE, "muted", SCRIPTS), (_INFORMED_LINE, "text", [INFORMED])):
        known, origin = (
            (own, "") if own.keys() & agents else (shipped, f", on all of {suite.name} {suite.split}")
        )
        scores = [known[agent] for agent in agents if agent in known]
        tracks = {track for one in scores for track in one}
        yield (
            name + origin,
            colour,
            {track: max(one.get(track, -math.inf) for one in scores) for track in tracks},
        )


def entry_colours(board: Board) -> dict[str, str]:
    """An entry has one colour in all of a board's charts. The informed agent has that of its line."""
    others = (row["entry"] for row in board["rows"] if _agent(row) != INFORMED)
    colours = {entry: series_colour(number) for number, entry in enumerate(others)}
    return {row["entry"]: colours.get(row["entry"], "text") for row in board["rows"]}


def _entry_marks(row: Row, columns: Sequence[str], colour: str, shift: float) -> Iterator[Mark]:
    cells = [
        (x + shift, name, row["scores"][name]) for x, name in enumerate(columns) if name in row["scores"]
    ]
    spans = [(x, y) for x, _, cell in cells if cell["interval"] for y in (*cell["interval"], math.nan)]
    tips = [f"{row['entry']}, {name.upper()}: {cell['value']:.3f}" for _, name, cell in cells]
    yield Mark("line", spans, colour)
    yield Mark("dots", [(x, cell["value"]) for x, _, cell in cells], colour, row["entry"], tips, 9)


def scores_chart(board: Board, suite: Suite) -> Chart:
    columns, marks = board["columns"], []
    for name, colour, scores in _references(board, suite):
        ends = (-_HALF_WIDTH, _HALF_WIDTH)
        points = [
            point
            for x, column in enumerate(columns)
            if column in scores
            for point in (*((x + end, scores[column]) for end in ends), (x, math.nan))
        ]
        marks += [Mark("line", points, colour, name, dashed=colour == "muted")] * bool(points)
    rows = [row for row in board["rows"] if _agent(row) != INFORMED][:MOST_ENTRIES]
    colours = entry_colours(board)
    for number, row in enumerate(rows):
        shift = 2 * _HALF_WIDTH * ((number + 1) / (len(rows) + 1) - 0.5)
        marks += _entry_marks(row, columns, colours[row["entry"]], shift)
    ticks = [(x, f"{name.upper()} {TRACK_TITLES.get(name, 'Overall')}") for x, name in enumerate(columns)]
    return Chart(
        "Scores, with 95% intervals", marks, y_label="Score (1 is perfect)", x_ticks=ticks, height=280
    )


def scores_caption(chart: Chart) -> str:
    """Explains only the reference lines that are drawn."""
    lines = {mark.name.partition(",")[0] for mark in chart.key if mark.kind == "line"}
    script, informed = _SCRIPT_LINE in lines, _INFORMED_LINE in lines
    sentences = {
        "The best script follows fixed rules.": script,
        "The informed agent is told which evidence is faulty.": informed,
        "The room between them is what judgement can win.": script and informed,
    }
    return " ".join(sentence for sentence, drawn in sentences.items() if drawn)


def front_chart(rows: list[dict[str, Any]], front: str, x: str, x_title: str, y: str, y_title: str) -> Chart:
    on_front = sorted((row[x], row[y]) for row in rows if front in row["fronts"])
    dots = (
        Mark("dots", [(row[x], row[y])], row["colour"], row["entry"], [f"{row['entry']}: {row[y]:.3g}"], 9)
        for row in rows
    )
    marks = [Mark("line", on_front, "border-strong", "The front", dashed=True), *dots]
    return Chart(f"The {front} front", marks, x_title, y_title, height=200)
