"""Pydantic's JSON Schemas, rewritten for the servers and models that read them."""

from collections.abc import Callable
from typing import Any

from agentrun.episode.interface import Json

_LARGEST_SHOWN = 100
"""A larger bound only guards against abuse. The tool still holds a call to it."""
_BOUNDS = ("maximum", "minimum", "maxLength", "maxItems")


def _rewritten(schema: Any, change: Callable[[Json], Json]) -> Any:
    """Applies `change` to each schema within, the innermost first. A property's name is never taken for a keyword."""
    if not isinstance(schema, dict):
        return schema
    node = dict(schema)
    for key in node.keys() & {"items", "additionalProperties"}:
        node[key] = _rewritten(node[key], change)
    for key in node.keys() & {"anyOf", "oneOf", "allOf", "prefixItems"}:
        node[key] = [_rewritten(part, change) for part in node[key]]
    for key in node.keys() & {"properties", "patternProperties"}:
        node[key] = {name: _rewritten(part, change) for name, part in node[key].items()}
    return change(node)


def portable(schema: Json) -> Json:
    """With no `$ref`, and with `items` in every array: several providers refuse a request otherwise."""
    definitions = schema.get("$defs", {})

    def change(node: Json, within: tuple[str, ...] = ()) -> Json:
        if reference := node.pop("$ref", ""):
            if (name := reference.rpartition("/")[2]) in within:
                return {"type": "object"}
            return {**_rewritten(definitions[name], lambda inner: change(inner, (*within, name))), **node}
        if places := node.pop("prefixItems", None):
            kinds = [place for number, place in enumerate(places) if place not in places[:number]]
            node["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
        if patterns := node.pop("patternProperties", None):
            node["additionalProperties"] = next(iter(patterns.values()))
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if node.get("type") == "array":
            node.setdefault("items", {})
        node.pop("$defs", None)
        return node

    return dict(_rewritten(schema, change))


def without_bounds_over(schema: Json, largest: int) -> Json:
    """Leaves out the limits on a text's or a list's length that are over `largest`."""

    def change(node: Json) -> Json:
        return {k: v for k, v in node.items() if not (k in ("maxLength", "maxItems") and v > largest)}

    return dict(_rewritten(schema, change))


def _is_noise(key: str, value: Any) -> bool:
    if key in ("title", "pattern", "propertyNames", "minLength", "minProperties", "maxProperties"):
        return True
    if key == "default":
        return value in (None, "", [], {})
    return (key in _BOUNDS and abs(value) > _LARGEST_SHOWN) or (key, value) == ("additionalProperties", False)


def concise(schema: Json) -> Json:
    """`portable`, less what tells a reader nothing. An argument that may be left out is not also shown as null."""

    def change(node: Json) -> Json:
        choices = [choice for choice in node.get("anyOf", ()) if choice != {"type": "null"}]
        if len(choices) == 1 and node.get("default", ...) is None:
            node = {**choices[0], **{key: value for key, value in node.items() if key != "anyOf"}}
        return {key: value for key, value in node.items() if not _is_noise(key, value)}

    return dict(_rewritten(portable(schema), change))
