"""The interactive plot. It holds no data, so one serves every map: the browser fills it from a scene."""

from typing import Any

LINE_COLUMNS = ("xs", "ys", "colour", "width", "opacity")


def plot_item() -> dict[str, Any]:
    """For `Bokeh.embed.embed_item`. It is transparent, and frames are drawn beneath it."""
    import holoviews as hv
    import holoviews.plotting.bokeh
    import panel as pn
    from bokeh.embed import json_item
    from bokeh.models import Plot

    lines = hv.Path([[(0, 0), (1, 1)]], ["column", "row"]).opts(
        backend="bokeh",
        default_tools=[],
        xaxis=None,
        yaxis=None,
        invert_yaxis=True,
        show_frame=False,
        show_legend=False,
        responsive=True,
        border=0,
        toolbar=None,
        hooks=[_finish],
    )
    root = pn.pane.HoloViews(lines, backend="bokeh", sizing_mode="stretch_both").get_root(preprocess=False)
    # Without Panel's layout around it, the page needs no script but Bokeh's.
    figure: Any = root.select_one({"type": Plot})
    item: dict[str, Any] = dict(json_item(figure))
    item["doc"].pop("defs", None)  # Of Panel's widgets, none of which is used.
    return item


def _finish(plot: Any, _: Any) -> None:
    from bokeh.models import PanTool, WheelZoomTool

    figure = plot.state
    pan, zoom = PanTool(), WheelZoomTool(zoom_on_axis=False, speed=1 / 400)
    figure.update(
        tools=[pan, zoom], background_fill_color=None, border_fill_color=None, outline_line_color=None
    )
    figure.update(title=None, lod_threshold=None, margin=0, stylesheets=[], min_height=0, min_width=0)
    figure.toolbar.update(active_drag=pan, active_scroll=zoom)
    figure.output_backend = "canvas"  # Browsers allow only a few WebGL contexts, and some have none.
    plot.handles["source"].update(name="lines", data={name: [] for name in LINE_COLUMNS})
    plot.handles["glyph"].update(line_color="colour", line_width="width", line_alpha="opacity")
