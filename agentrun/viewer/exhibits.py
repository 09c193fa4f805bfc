"""Shows an artifact as a map, a table or a text. Whoever calls this has checked that it may be seen."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import with_units
from benchmark.contracts.evidence import Evidence, Piece
from benchmark.contracts.grid import Grid
from benchmark.contracts.products import Product
from benchmark.displays import colours
from benchmark.displays.frames import resample
from benchmark.displays.scene import Frame, Layer, build_scene
from benchmark.tracks.grounding.results import DerivedField
from benchmark.tracks.nowcast.probabilities import ProbabilityGrid

MOST_FRAMES, MOST_ROWS, MOST_TEXTS = 40, 60, 6


@dataclass(frozen=True)
class Picture:
    layer: str
    grid: Grid
    scale: colours.ColourScale
    values: Callable[[], NDArray[Any]]
    valid_time: datetime
    available_time: datetime | None = None
    note: str = ""


def _plane(piece: Piece, grid: Grid) -> NDArray[Any]:
    """The last time of a series, and the mean of members."""
    field, own = piece.grid.isel(time=-1) if "time" in piece.grid.dims else piece.grid, Grid.of(piece.grid)
    values = field.to_numpy().reshape(-1, *own.shape).mean(axis=0)
    # A grid of unknown place can only be shown as it is.
    return np.asarray(resample(values, own, grid) if own.located and own != grid else values)


def pictures(product: Product) -> list[Picture]:
    if isinstance(product, ProbabilityGrid):
        question = product.question
        return [
            Picture(
                f"≥ {with_units(asked.threshold, question.units)}",
                question.grid,
                colours.PROBABILITY,
                partial(product.probability, index),
                question.origin + timedelta(minutes=asked.end_minutes),
                note=asked.describe(question.units),
            )
            for index, asked in enumerate(question.events)
        ]
    if isinstance(product, DerivedField):
        return [
            Picture(
                "Field",
                product.grid,
                colours.scale_over(product.values),
                lambda: product.values,
                product.time,
            )
        ]
    if not isinstance(product, Evidence) or product.newest.header.kind != "grid":
        return []
    grid = Grid.of(product.newest.grid)
    scale = colours.SCALES.get(product.variable) or colours.scale_over(
        _plane(product.newest, grid), product.newest.header.units
    )
    return [
        Picture(
            product.source,
            grid,
            scale,
            partial(_plane, piece, grid),
            piece.header.valid_time,
            piece.header.available_time,
        )
        for piece in {piece.header.valid_time: piece for piece in product.pieces[-MOST_FRAMES:]}.values()
    ]


def exhibit(product: Product, frame_url: Callable[[int], str], *, simulated: bool) -> dict[str, Any]:
    """The context for templates/viewer/exhibit.html. `frame_url(n)` must serve `pictures(product)[n]`."""
    if found := pictures(product):
        frames: dict[str, list[Frame]] = {}
        for index, picture in enumerate(found):
            times = {"valid_time": picture.valid_time, "available_time": picture.available_time}
            frames.setdefault(picture.layer, []).append(
                Frame(url=frame_url(index), note=picture.note, **times)
            )
        layers = [Layer(name=name, scale=found[0].scale, frames=listed) for name, listed in frames.items()]
        return {"scene": build_scene(found[0].grid, layers, simulated=simulated)}
    if isinstance(product, Evidence) and product.newest.header.kind == "table":
        table = product.newest.table.dropna(axis=1, how="all")
        table = table.loc[:, (table != "").any()]
        return {
            "columns": list(table.columns),
            "rows": table.head(MOST_ROWS).round(2).to_numpy().tolist(),
            "row_count": len(table),
        }
    if isinstance(product, Evidence) and product.newest.header.kind == "text":
        return {"texts": [piece.document["text"] for piece in product.pieces[-MOST_TEXTS:]]}
    return {}
