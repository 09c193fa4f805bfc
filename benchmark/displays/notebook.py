"""The snapshot browser as a Panel layout, for a notebook or `panel serve`."""

from datetime import timedelta
from typing import Any

from benchmark.contracts.grid import Grid
from benchmark.contracts.snapshot import Snapshot
from benchmark.displays import fields, meteograms
from benchmark.displays.lines import boundaries
from benchmark.displays.stations import station_list
from benchmark.displays.viewing import Viewing, address_of

_METEOGRAM_PAST = timedelta(days=3)


def browse(snapshot: Snapshot) -> Any:
    """Tabs of what had arrived: each field's frames, drawn by Datashader at the zoom, and each station's meteogram."""
    import panel as pn

    viewing = Viewing(snapshot)
    tabs = [("Fields", _fields(viewing))] if fields.fields_of(viewing) else []
    tabs += [("Stations", _stations(viewing))] if len(station_list(viewing)) else []
    return pn.Column(f"### As of {viewing.label(viewing.now)}", pn.Tabs(*tabs), sizing_mode="stretch_width")


def _pane(plot: Any) -> Any:
    """With Bokeh, whichever backend HoloViews loaded first."""
    import panel as pn

    return pn.pane.HoloViews(plot, backend="bokeh")


def _fields(viewing: Viewing) -> Any:
    import panel as pn

    found = fields.fields_of(viewing)

    def frames_of(name: str) -> dict[str, dict[str, str]]:
        return {
            viewing.label(time): {"frame": address_of(item), "on": address_of(item), "step": str(step)}
            for item in found[name].run()
            for step, time in enumerate(fields.times_of(viewing, item))
        }

    def with_frames(name: str) -> Any:
        frames = frames_of(name)
        frame = pn.widgets.DiscreteSlider(label="Valid", options=list(frames), value=list(frames)[-1])
        return pn.Column(frame, pn.bind(lambda label: _pane(field_plot(viewing, frames[label])), frame))

    field = pn.widgets.Select(label="Field", options=list(found))
    return pn.Column(field, pn.bind(with_frames, field))


def field_plot(viewing: Viewing, frame: dict[str, str]) -> Any:
    """On the pages' colour scale. Its axes count cells from the grid's top left corner."""
    import holoviews as hv
    import holoviews.plotting.bokeh
    import numpy as np
    from holoviews.operation.datashader import rasterize

    values, scale = fields.frame_values(viewing, frame)
    grid = Grid.of(viewing.snapshot.grid(viewing.find(frame["on"], "grid")))
    cells = (np.arange(grid.nx) + 0.5, np.arange(grid.ny) + 0.5, values * scale.factor)
    image = hv.Image(cells, ["column", "row"], [hv.Dimension("value", label=scale.units or "value")])
    bounds = [bound * scale.factor for bound in scale.bounds]
    levels = [*bounds, 2 * bounds[-1] - bounds[-2] if len(bounds) > 1 else bounds[-1] + 1]
    shaded = rasterize(image, aggregator="min" if scale.lowest_matters else "max").opts(
        cmap=list(scale.colours),
        color_levels=levels,
        clim=(levels[0], levels[-1]),
        clipping_colors={"min": "transparent"},
        colorbar=True,
        tools=["hover"],
        backend="bokeh",
    )
    borders = hv.Path(
        [np.array([one.columns, one.rows], float).T for one in boundaries(grid)], ["column", "row"]
    )
    extent = {"xlim": (0, grid.nx), "ylim": (0, grid.ny), "invert_yaxis": True}
    return (shaded * borders.opts(color="grey", line_width=0.6, backend="bokeh")).opts(
        frame_width=640, frame_height=round(640 * grid.ny / grid.nx), backend="bokeh", **extent
    )


def _stations(viewing: Viewing) -> Any:
    import panel as pn

    places = station_list(viewing)

    def charts(name: str) -> Any:
        place = (float(places["longitude"][name]), float(places["latitude"][name]))
        drawn = meteograms.meteogram(viewing, name, place, _METEOGRAM_PAST)
        return pn.Column(
            *(part for chart in drawn for part in (f"**{chart.title}**", _pane(chart.overlay())))
        )

    station = pn.widgets.Select(label="Station", options=list(places.index))
    return pn.Column(station, pn.bind(charts, station))
