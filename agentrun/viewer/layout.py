"""Places a claim graph in rows, from evidence at the top to answers at the bottom."""

import textwrap
from collections import defaultdict
from typing import Any

from agentrun.ledger.graph import ClaimGraph, Node

WIDTH, HEIGHT, ACROSS, DOWN = 212, 58, 224, 80
_LINE = 29
_KINDS = {"evidence": "Evidence", "product": "Tool's result", "claim": "Claim", "answer": "Answer"}
_STATES = {
    "violation": "critical violation",
    "tainted": "rests on a violation",
    "doubted": "doubted",
    "verified": "no violation",
    "unchecked": "not checked",
}


def _state(graph: ClaimGraph, node: Node) -> str:
    """Mended evidence stops a violation on its way down."""
    under = graph.beneath(node.id, through_evidence=False) if node.type != "evidence" else []
    tainted = node.state != "violation" and any(one.state == "violation" for one in under)
    return "tainted" if tainted else node.state


def _box(graph: ClaimGraph, node: Node, x: int, y: int) -> dict[str, Any]:
    from benchmark.presentation.words import plain, sentence

    label, state = sentence(plain(node.label)), _state(graph, node)
    return {
        "node": node,
        "x": x,
        "y": y,
        "label": label,
        "lines": textwrap.wrap(label, _LINE, max_lines=2, placeholder="…"),
        "kind": "Claim, handed over" if node.handed else _KINDS[node.type] + ", by hand" * (not node.traced),
        "state": state,
        "state_in_words": "" if node.handed else _STATES[state],
    }


def lay_out(graph: ClaimGraph, task: int | None = None, *, across: int = 5) -> dict[str, Any]:
    """For templates/viewer/graph.html. With `task`, only what was made during it or lies under that.

    No row has more than `across` boxes, so the graph fits a frame of known width.
    """
    roots = [node for node in graph.nodes.values() if task in (None, node.task)]
    shown = {node.id for root in roots for node in (root, *graph.beneath(root.id))}
    shown |= {edge.origin for edge in graph.edges if edge.target in shown}
    edges = [edge for edge in graph.edges if edge.origin in shown and edge.target in shown]
    depth: dict[str, int] = {}
    levels: dict[int, list[str]] = defaultdict(list)
    for name in filter(shown.__contains__, graph.nodes):  # In ledger order, so inputs come first.
        depth[name] = max((depth[edge.origin] + 1 for edge in edges if edge.target == name), default=0)
        levels[depth[name]].append(name)
    rows = [
        names[n : n + across] for _, names in sorted(levels.items()) for n in range(0, len(names), across)
    ]
    widest = max(map(len, rows), default=1)
    place = {
        name: (round((column + (widest - len(names)) / 2) * ACROSS) + 2, row * DOWN + 2)
        for row, names in enumerate(rows)
        for column, name in enumerate(names)
    }
    curves = []
    for edge in edges:
        (x0, y0), (x1, y1) = place[edge.origin], place[edge.target]
        x0, x1, y0 = x0 + WIDTH // 2, x1 + WIDTH // 2, y0 + HEIGHT
        curves.append(
            {"path": f"M{x0} {y0}C{x0} {y0 + 16} {x1} {y1 - 16} {x1} {y1}", "against": edge.against}
        )
    return {
        "boxes": [_box(graph, graph.nodes[name], x, y) for name, (x, y) in place.items()],
        "curves": curves,
        "box_width": WIDTH,
        "box_height": HEIGHT,
        "width": (widest - 1) * ACROSS + WIDTH + 4,
        "height": max(len(rows) - 1, 0) * DOWN + HEIGHT + 4,
    }
