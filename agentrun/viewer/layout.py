"""Places a claim graph in columns, from evidence on the left to answers on the right."""

from collections import defaultdict
from typing import Any

from agentrun.ledger.graph import ClaimGraph

WIDTH, HEIGHT, ACROSS, DOWN = 200, 44, 232, 54
_LINE = 27


def lay_out(graph: ClaimGraph, task: int | None = None) -> dict[str, Any]:
    """For templates/viewer/graph.html. With `task`, only what was made during it or lies under that."""
    roots = [node for node in graph.nodes.values() if task in (None, node.task)]
    shown = {node.id for root in roots for node in (root, *graph.beneath(root.id))}
    shown |= {edge.origin for edge in graph.edges if edge.target in shown}
    edges = [edge for edge in graph.edges if edge.origin in shown and edge.target in shown]
    column: dict[str, int] = {}
    columns: dict[int, list[str]] = defaultdict(list)
    for name in filter(shown.__contains__, graph.nodes):  # In ledger order, so inputs come first.
        column[name] = max((column[edge.origin] + 1 for edge in edges if edge.target == name), default=0)
        columns[column[name]].append(name)
    tallest = max(map(len, columns.values()), default=0)
    place = {
        name: (number * ACROSS + 2, round((row + (tallest - len(names)) / 2) * DOWN) + 2)
        for number, names in columns.items()
        for row, name in enumerate(names)
    }
    boxes = []
    for name, (x, y) in place.items():
        node = graph.nodes[name]
        label = node.label if len(node.label) <= _LINE else f"{node.label[: _LINE - 1]}…"
        boxes.append({"node": node, "x": x, "y": y, "label": label})
    curves = []
    for edge in edges:
        (x0, y0), (x1, y1) = place[edge.origin], place[edge.target]
        x0, y0, y1 = x0 + WIDTH, y0 + HEIGHT // 2, y1 + HEIGHT // 2
        curves.append(
            {"path": f"M{x0} {y0}C{x0 + 20} {y0} {x1 - 20} {y1} {x1} {y1}", "against": edge.against}
        )
    size = {"width": len(columns) * ACROSS - (ACROSS - WIDTH) + 4, "height": tallest * DOWN}
    return {"boxes": boxes, "curves": curves, "box_width": WIDTH, "box_height": HEIGHT, **size}
