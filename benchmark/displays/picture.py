"""A map that stands alone, with its axes and legend drawn in, for a reader who has only the picture."""

import io
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, NoNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmark.contracts.grid import Grid
from benchmark.displays.colours import ColourScale

WIDTH, HEIGHT = 768, 640
_MOST_CELLS = 500


def draw_picture(values: NDArray[Any], grid: Grid, scale: ColourScale, title: str) -> bytes:
    """A PNG in the grid's own coordinates. Where cells are merged, the one that matters most is shown."""
    step = -(-max(values.shape) // _MOST_CELLS)
    padded = np.pad(np.asarray(values, float), [(0, -n % step) for n in values.shape], constant_values=np.nan)
    blocks = padded.reshape(padded.shape[0] // step, step, -1, step)
    coarse = (np.fmin if scale.lowest_matters else np.fmax).reduce(blocks, axis=(1, 3))
    left, top = grid.x0 - grid.dx / 2, grid.y0 - grid.dy / 2
    right, bottom = left + grid.dx * padded.shape[1], top + grid.dy * padded.shape[0]

    figure = Figure((WIDTH / 100, HEIGHT / 100), dpi=100, layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(
        scale.classify(coarse),
        cmap=ListedColormap(["white", *scale.colours, "#b0b6bc"]),
        norm=NoNorm(),
        extent=(left, right, bottom, top),
        aspect="auto",
        interpolation="nearest",
    )
    axes.set(xlim=sorted((left, right)), ylim=sorted((bottom, top)))
    axes.set_title(title, parse_math=False)
    degrees = grid.crs == "EPSG:4326"
    axes.set(xlabel="x (longitude)" if degrees else "x", ylabel="y (latitude)" if degrees else "y")
    axes.grid(alpha=0.3)
    bounds = [f"{bound * scale.factor:g}" for bound in scale.bounds]
    labels = [f"< {bounds[0]}", *(f"≥ {bound}" for bound in bounds), "no data"]
    legend = figure.colorbar(image, label=scale.units)
    legend.set_ticks(range(len(labels)), labels=labels)
    output = io.BytesIO()
    figure.savefig(output, format="png", metadata={"Software": None})
    return output.getvalue()
