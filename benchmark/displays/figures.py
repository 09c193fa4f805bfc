"""Every chart, drawn by HoloViews: with Bokeh for pages and notebooks, and as Matplotlib's SVG for files."""

import io
import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from benchmark.contracts.memo import Memo

COLOURS = {
    "series-1": "#0072b2",
    "series-2": "#c85200",
    "series-3": "#008561",
    "series-4": "#b0558b",
    "series-5": "#8f7000",
    "series-6": "#53626e",
    "text": "#17232e",
    "muted": "#53626f",
    "border": "#dbe2e8",
    "border-strong": "#7d8b97",
    "danger": "#ab2323",
}
"""The light theme's design tokens. No two are alike, since the page swaps each for the theme's own."""
Position = float | datetime
Ticks = Sequence[tuple[float, str]]
_drawn: Memo[Any] = Memo(256)
_lock = threading.Lock()  # HoloViews keeps its options, and Matplotlib its settings, in globals.


def series_colour(number: int) -> str:
    return f"series-{number % 6 + 1}"


@dataclass(frozen=True)
class Mark:
    """A line breaks where y is NaN. An area goes out along one edge and back along the other, over the same x.

    Bars stand on zero, at whole numbers.
    """

    kind: Literal["line", "dots", "area", "bars"]
    points: Sequence[tuple[Position, float]]
    colour: str = "series-1"
    name: str = ""
    """Its entry in the key, if it has one."""
    tips: Sequence[str] = ()
    """For dots and bars: what each one says under the pointer."""
    size: float = 0
    """A line's width or a dot's diameter, in pixels; 0 is the usual."""
    dashed: bool = False
    opacity: float = 1.0
    shape: Literal["circle", "square", "triangle", "diamond"] = "circle"


@dataclass(frozen=True)
class Chart:
    """For templates/site/chart.html. Times have no zone, and are UTC."""

    title: str
    marks: Sequence[Mark]
    x_label: str = ""
    y_label: str = ""
    x_ticks: Ticks = ()
    y_ticks: Ticks = ()
    height: int = 240
    width: int = 0
    """If set, it is a diagram of just that many pixels, with x and y in pixels from its lower left and no grid."""

    @cached_property
    def key(self) -> list[Mark]:
        """The first mark of each name."""
        named: dict[str, Mark] = {}
        for mark in self.marks:
            named.setdefault(mark.name, mark)
        return [mark for name, mark in named.items() if name]

    def overlay(self, backend: Literal["bokeh", "matplotlib"] = "bokeh") -> Any:
        """As a HoloViews object."""
        import holoviews as hv

        if backend == "bokeh":
            import holoviews.plotting.bokeh
        else:
            import holoviews.plotting.mpl
        ticks = {"xticks": list(self.x_ticks), "yticks": list(self.y_ticks)}
        shared: dict[str, Any] = {name: given for name, given in ticks.items() if given}
        shared |= {"xlabel": self.x_label, "ylabel": self.y_label, "show_legend": False, "show_grid": True}
        own: dict[str, Any] = (
            {
                "responsive": True,
                "height": self.height,
                "default_tools": ["box_zoom", "reset"],
                "hooks": [_style],
            }
            if backend == "bokeh"
            else {
                "fig_inches": (6.4, 6.4),
                "aspect": 560 / self.height,
                "fontsize": {"labels": 10, "ticks": 9},
            }
        )
        if self.width:
            shared |= {"xlim": (0, self.width), "ylim": (0, self.height), "show_grid": False}
            frame = {
                "responsive": False,
                "height": None,
                "frame_width": self.width,
                "frame_height": self.height,
            }
            own |= frame if backend == "bokeh" else {"aspect": self.width / self.height}
        elements = [_element(mark, backend) for mark in self.marks if mark.points]
        return hv.Overlay(elements or [hv.Curve([])]).opts(backend=backend, padding=0.05, **shared, **own)

    def for_page(self) -> dict[str, Any]:
        """What static/js/charts.js embeds."""

        def draw() -> dict[str, Any]:
            import holoviews as hv
            from bokeh.embed import json_item

            with _lock:
                figure = hv.render(self.overlay(), backend="bokeh")
                figure.toolbar_location = None
                item: dict[str, Any] = json.loads(json.dumps(json_item(figure)))
            item["doc"].pop("defs", None)  # Of Panel's widgets, none of which is used.
            return {"item": item, "colours": COLOURS}

        return dict(_drawn.get(("page", repr(self)), draw))

    def svg(self) -> str:
        """Equal charts give equal text."""

        def draw() -> str:
            import holoviews as hv
            import matplotlib as mpl
            from matplotlib import pyplot

            mpl.use("agg")
            settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "wrb", "text.parse_math": False}
            with _lock, mpl.rc_context(settings):
                figure, text = hv.render(self.overlay("matplotlib"), backend="matplotlib"), io.StringIO()
                blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
                figure.savefig(text, format="svg", bbox_inches="tight", metadata=blank)
                pyplot.close(figure)
            return "<svg" + text.getvalue().partition("<svg")[2]

        return str(_drawn.get(("file", repr(self)), draw))


def _element(mark: Mark, backend: str) -> Any:
    import holoviews as hv
    import pandas as pd

    table, colour = pd.DataFrame(list(mark.points), columns=["x", "y"]), COLOURS[mark.colour]
    bokeh = backend == "bokeh"
    if mark.kind == "area":
        outline = {"line_width": 0} if bokeh else {"linewidth": 0}
        fill = {"color" if bokeh else "facecolor": colour, "alpha": mark.opacity}
        there = table.iloc[: len(table) // 2]
        band = there.assign(back=table["y"].to_numpy()[::-1][: len(there)])
        return hv.Area(band, "x", ["y", "back"]).opts(backend=backend, **fill, **outline)
    style: dict[str, Any] = {"color": colour, "alpha": mark.opacity}
    if mark.kind == "line":
        width, dash = ("line_width", "line_dash") if bokeh else ("linewidth", "linestyle")
        style |= {width: mark.size or 1.8, dash: "dashed" if mark.dashed else "solid"}
        return hv.Curve(table, "x", "y").opts(backend=backend, **style)
    table["tip"] = list(mark.tips) or [f"{y:.4g}" for y in table["y"]]
    if bokeh:
        from bokeh.models import HoverTool

        style["tools"] = [HoverTool(tooltips="@tip", limit=4)]
    if mark.kind == "bars":
        corners = (table["x"] - 0.4, 0 * table["y"], table["x"] + 0.4, table["y"], table["tip"])
        style |= {"line_width": 0} if bokeh else {"linewidth": 0}
        return hv.Rectangles(corners, ["x", "y", "right", "top"], "tip").opts(backend=backend, **style)
    size = mark.size or 6
    marker = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D"}[mark.shape]
    style |= {"size": size, "marker": mark.shape} if bokeh else {"s": size**2 * 0.6, "marker": marker}
    return hv.Scatter(table, "x", ["y", "tip"]).opts(backend=backend, **style)


def _style(plot: Any, _: Any) -> None:
    from bokeh.models import BoxZoomTool, DatetimeAxis, DatetimeTickFormatter

    figure, muted, rule = plot.state, COLOURS["muted"], COLOURS["border"]
    figure.update(background_fill_color=None, border_fill_color=None, outline_line_color=None, title=None)
    figure.output_backend = "canvas"  # Browsers allow only a few WebGL contexts, and some have none.
    figure.toolbar.active_drag = next(iter(figure.select(BoxZoomTool)), "auto")
    for grid in figure.grid:
        grid.grid_line_color = grid.grid_line_color and rule
    for axis in figure.axis:
        axis.update(axis_line_color=rule, major_tick_line_color=rule, minor_tick_line_color=None)
        axis.update(
            major_label_text_color=muted, axis_label_text_color=muted, axis_label_text_font_style="normal"
        )
    for axis in figure.select(DatetimeAxis):
        axis.formatter = DatetimeTickFormatter(minutes="%H:%M", hours="%H:%M", days="%d %b", months="%b %Y")
