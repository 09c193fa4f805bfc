"""The interactive plot. It holds no data, so one serves every map: the browser fills it from a scene."""

from typing import Any


def plot_item() -> dict[str, Any]:
    """For `Bokeh.embed.embed_item`. It is transparent, and frames are drawn beneath it."""
    import holoviews as hv
    import holoviews.plotting.bokeh
    import panel as pn
    from bokeh.embed import json_item
    from bokeh.models import Plot

    placeholder = {"column": [0, 1], "row": [0, 1], "colour": "black", "width": 1.0, "opacity": 0.0}
    lines = hv.Contours([placeholder], ["column", "row"], ["colour", "width", "opacity"]).opts(
        backend="bokeh",
        color="colour",
        line_width="width",
        alpha="opacity",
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
    return dict(json_item(figure))


def _finish(plot: Any, _: Any) -> None:
    from bokeh.models import PanTool, WheelZoomTool

    figure = plot.state
    pan, zoom = PanTool(), WheelZoomTool(zoom_on_axis=False, speed=1 / 400)
    figure.update(
        tools=[pan, zoom], background_fill_color=None, border_fill_color=None, outline_line_color=None
    )
    figure.update(title=None, lod_threshold=None, margin=0, stylesheets=[], min_height=0, min_width=0)
    figure.toolbar.update(active_drag=pan, active_scroll=zoom)
    plot.handles["source"].name = "lines"
