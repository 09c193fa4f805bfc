"""An episode as a language model is shown it. This needs only the brief, so it works over HTTP too."""

import json
from collections.abc import Iterable
from typing import Any

from agentrun.episode.interface import Json
from agentrun.episode.schemas import concise

_SHORTEST_TABLE = 3
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def offered_tools(brief: Json, described: Iterable[Json]) -> list[Json]:
    """Of a protocol's tools, those of the open task: each with its price, and `submit` with the answer's schema."""
    if "tools" not in brief:
        return list(described)
    offered = []
    for tool in described:
        if (price := brief["tools"].get(tool["name"])) is None:
            continue
        if price:
            tool = {**tool, "description": f"{tool['description']} Price {price:g}."}
        if tool["name"] == "submit":
            properties = {**tool["schema"]["properties"], "answer": concise(brief["answer_schema"])}
            tool = {**tool, "schema": {**tool["schema"], "properties": properties}}
        offered.append(tool)
    return offered


def tools_for_a_model(brief: Json, described: Iterable[Json], *, images: bool) -> list[Json]:
    """Its harness reports the tokens, and no model can write compressed bytes."""
    withheld = {"report_tokens": True, "draw_map": not images, "upload_grid": "tools" in brief}
    return [tool for tool in offered_tools(brief, described) if not withheld.get(tool["name"])]


def brief_text(brief: Json) -> str:
    """Under protocol 2, without what `offered_tools` already says."""
    if brief.get("protocol", 1) > 1:
        kept = (
            "task",
            "claims",
            "needed_later",
            "left",
            *(("outline", "position") * (len(brief["outline"]) > 1)),
        )
        return result_text({key: brief[key] for key in kept if brief.get(key) not in _EMPTY}, 2)
    # Recordings are found by their request, so protocol 1's is as it was released.
    return result_text({key: value for key, value in brief.items() if key != "protocol"}, 1)


def result_text(result: Json, protocol: int) -> str:
    """JSON. Under protocol 2, a list of like objects becomes a table, which names each key once."""
    shown = _tabulated(result) if protocol > 1 else result
    return json.dumps(shown, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def _tabulated(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tabulated(part) for key, part in value.items()}
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if not isinstance(value, list):
        return value
    rows = [_tabulated(part) for part in value]
    if len(rows) < _SHORTEST_TABLE or not all(isinstance(row, dict) for row in rows):
        return rows
    keys = list(dict.fromkeys(key for row in rows for key in row))
    columns = [key for key in keys if any(row.get(key) != rows[0].get(key) for row in rows)]
    shared = {key: rows[0].get(key) for key in keys if key not in columns and rows[0].get(key) not in _EMPTY}
    table = {"columns": columns, "rows": [[row.get(key) for key in columns] for row in rows]}
    return {"all_rows": shared, **table} if shared else table


def variables_of(source: Json) -> list[Json]:
    """One entry for each variable of a source that `list_sources` gave, under either protocol."""
    if "variables" in source:
        return list(source["variables"])
    return [
        {"issue_time": None, "model_version": ""}
        | {key: value for key, value in newest.items() if key != "variables"}
        | {"variable": variable, "window_hours": windows[0]}
        for newest in source["newest"]
        for variable, windows in newest["variables"].items()
    ]
