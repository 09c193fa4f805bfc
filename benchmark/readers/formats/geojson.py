"""Any GeoJSON or TopoJSON layer. The members `name`, `version`, `released` and `simulated` describe it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.documents import is_json, json_of
from benchmark.readers.exposure.layers import Feature, layer
from benchmark.readers.options import parse_time
from benchmark.readers.reading import InputFile, Reading, ReadOptions
from benchmark.readers.tabular import column_key

NAME = "GeoJSON or TopoJSON"
ORDER = 60

_BY_NAME = {
    "facilities": r"facilit|hospital|school|shelter|nursing|substation|power_plant|fire_station",
    "rivers": r"(^|_)rivers?(_|$)",
    "places": r"(^|_)(places|cities|towns)(_|$)",
}


def recognises(file: InputFile) -> bool:
    return is_json(file, "FeatureCollection", "Feature", "Topology", "coordinates", "arcs")


def read(file: InputFile, options: ReadOptions) -> Iterator[Reading]:
    document = json_of(file)
    version, released = document.get("version", 0), document.get("released")
    for name, features in layers_of(document, file.name).items():
        yield from layer(
            _variable(name, features),
            features,
            options,
            source=name,
            version=version if isinstance(version, int) and 0 <= version < 2**15 else 0,
            released=parse_time(str(released)) if released else None,
            simulated=document.get("simulated") is True,
        )


def layers_of(document: dict[str, Any], file_name: str) -> dict[str, list[Feature]]:
    from benchmark.geography.topojson import Topology

    name = str(document.get("name") or Path(file_name).stem)
    try:
        if document["type"] == "Topology":
            topology = Topology(document)
            found = {name: topology.features(name) for name in topology.objects}
        elif document["type"] == "FeatureCollection":
            found = {name: document["features"]}
        else:
            found = {name: [document if document["type"] == "Feature" else {"geometry": document}]}
        layers = {column_key(key)[:100] or "layer": list(map(_tidied, items)) for key, items in found.items()}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Refusal(
            f"the content is not valid GeoJSON or TopoJSON ({type(error).__name__}: {error})"
        ) from error
    if not any(layers.values()):
        raise Refusal("the layer has no features")
    return layers


def _tidied(item: Feature) -> Feature:
    about = dict(item.get("properties") or {})
    lowered = {key.lower(): value for key, value in about.items()}
    usual = {
        "id": item.get("id"),
        "name": lowered.get("name"),
        "population": lowered.get("population", lowered.get("pop_max")),
        "capacity": lowered.get("beds"),
        "status": lowered.get("status"),
    }
    about = {key: value for key, value in usual.items() if value is not None} | about
    return {"type": "Feature", "properties": about, "geometry": item["geometry"]}


def _variable(name: str, features: list[Feature]) -> str:
    keys = {key for item in features[:50] for key in item["properties"]}
    kinds = {str(item["properties"].get("featurecla")) for item in features[:50]}
    if "capacity" in keys:
        return "facilities"
    if "River" in kinds:
        return "rivers"
    if "pop_max" in keys:
        return "places"
    if "population" in keys and any(
        "Polygon" in str((item["geometry"] or {}).get("type")) for item in features[:50]
    ):
        return "population"
    return next((variable for variable, pattern in _BY_NAME.items() if re.search(pattern, name)), name)
