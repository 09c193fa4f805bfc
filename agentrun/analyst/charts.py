"""An answer's chart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agentrun.analyst.engine.scales import scale
from agentrun.analyst.language.phrases import UNITS
from benchmark.displays.figures import Chart, Mark, Ticks

Json = dict[str, Any]
Points = Sequence[Sequence[float]]
_LETTERS_ACROSS = 85
_STYLES = {
    "bands": Mark("area", (), "series-2", opacity=0.2),
    "lines": Mark("line", (), size=1, opacity=0.45),
    "dots": Mark("dots", (), size=5),
    "fits": Mark("line", (), "series-2", size=2),
}
_LABELS = {
    "year": ("Year", "年份"),
    "period": ("Return period (years)", "重现期（年）"),
    "models": ("One dot a model; the box spans the quartiles", "每点一个模式，方框为四分位区间"),
    "pairs": ("One dot a year: the second series against the first", "每点一年：纵轴为第二条序列"),
}


def _marks(call: Json) -> tuple[str, dict[str, list[Points]]]:
    result, operator = call["result"], call["operator"]
    series = result["series"]
    if operator == "multi_model":
        marks: dict[str, list[Points]] = {
            "dots": [],
            "bands": [],
            "fits": [],
            "lines": [[(-0.5, 0), (len(result["scenarios"]) - 0.5, 0)]],
        }
        for n, spread in enumerate(result["scenarios"]):
            low, high = spread["lower_quartile"], spread["upper_quartile"]
            marks["dots"].append(
                [(n + (k % 7 - 3) * 0.04, v) for k, v in enumerate(spread["changes"].values())]
            )
            marks["bands"].append([(n - 0.25, low), (n + 0.25, low), (n + 0.25, high), (n - 0.25, high)])
            marks["fits"].append([(n - 0.25, spread["median"]), (n + 0.25, spread["median"])])
        return "models", marks
    if operator == "correlation":
        return "pairs", {"dots": [result["pairs"]]}
    if operator == "return_level":
        curve, at = result["curve"], math.log10(result["return_period"])
        ranked = sorted((value for _, value in series), reverse=curve[-1][1] > curve[0][1])
        return "period", {
            "dots": [[(math.log10((len(ranked) + 1) / rank), value) for rank, value in enumerate(ranked, 1)]],
            "fits": [[(math.log10(period), level) for period, level in curve]],
            "bands": [
                [
                    (at + dx, result[end])
                    for dx, end in ((-0.02, "low"), (0.02, "low"), (0.02, "high"), (-0.02, "high"))
                ]
            ],
        }
    marks = {"lines": [series], "dots": [series]}
    if "slope_per_decade" in result:
        ends = (result["start_year"], result.get("target_year") or result["end_year"])
        middle = (result["start_year"] + result["end_year"]) / 2
        centre = result["intercept"] + result["slope_per_decade"] / 10 * middle
        fit, low, high = (
            [(x, centre + result[key] / 10 * (x - middle)) for x in ends]
            for key in ("slope_per_decade", "slope_low", "slope_high")
        )
        marks |= {"fits": [fit], "bands": [[*low, *reversed(high)]]}
        if operator == "extrapolation":
            marks["fits"].append([(ends[1], result["low"]), (ends[1], result["high"])])
    elif operator == "anomaly":
        spans = (("base_start_year", "base_end_year", "base_mean"), ("start_year", "end_year", "value"))
        marks["fits"] = [[(result[a] - 0.5, result[v]), (result[b] + 0.5, result[v])] for a, b, v in spans]
    elif operator == "analogues":
        marks["fits"] = [[(year, result["value"]) for year in (result["start_year"], result["end_year"])]]
    return "year", marks


def _shown_units(call: Json) -> tuple[str, Callable[[float], float]]:
    """The answer's units, and the way to them from the operator's."""
    result = call["result"]
    if call["operator"] == "threshold_count" or "bars_units" in result:
        return "days", float
    if "converted" not in result or call["operator"] == "correlation":
        return result["units"], float
    factor, offset = scale(units := result["converted"]["units"], call["arguments"]["variable"])
    return units, lambda value: (value - offset * (call["operator"] != "multi_model")) / factor


def _bar_chart(call: Json, chinese: bool) -> Chart:
    """Amounts are bars from zero. Temperatures and pressures have no such zero, and are dots."""
    units, shown = _shown_units(call)
    bars = [(label, shown(value), marked) for label, value, marked in call["result"]["bars"]]
    from_zero = units == "days" or "precipitation" in call["arguments"]["variable"]
    marks = []
    for colour, stressed in (("series-1", False), ("series-2", True)):
        own = [(n, label, value) for n, (label, value, marked) in enumerate(bars) if bool(marked) == stressed]
        points, tips = (
            [(n, value) for n, _, value in own],
            [f"{label}: {value:.5g}" for _, label, value in own],
        )
        size = 8 if stressed or len(bars) < 40 else 4
        marks.append(Mark("bars" if from_zero else "dots", points, colour, tips=tips, size=size))
    labels = [label for label, _, _ in bars]
    longest = max(len(label.encode("gbk", "replace")) for label in labels)
    every = math.ceil((longest + 1) * len(bars) / _LETTERS_ACROSS)
    if every > 1 and len(bars) <= 12 and not chinese and labels[0][:3].isalpha() and longest < 15:
        labels, every = [label[:3] for label in labels], 1
    ticks = list(enumerate(labels))[every // 2 :: every]
    return Chart("", marks, "", UNITS.get(units, (units, units))[chinese], ticks)


def chart_of(call: Json, chinese: bool) -> Chart | None:
    if len(call["result"].get("bars", ())) > 1:
        return _bar_chart(call, chinese)
    if len(call["result"]["series"]) < 2 and call["operator"] != "multi_model":
        return None
    (kind, shapes), (units, shown) = _marks(call), _shown_units(call)
    marks = []
    for name, style in _STYLES.items():
        for shape in shapes.get(name, ()):
            points = [(a, shown(b)) for a, b in shape]
            tips = [f"{a:g}: {b:.4g}" if kind == "year" else f"{b:.4g}" for a, b in points]
            marks.append(replace(style, points=points, tips=tips))
    across = [x for drawn in shapes.values() for shape in drawn for x, _ in shape]
    ticks: Ticks = ()
    if kind == "models":
        ticks = list(enumerate(spread["scenario"] for spread in call["result"]["scenarios"]))
    elif kind == "period":
        ticks = [
            (math.log10(n), str(n)) for n in (2, 5, 10, 20, 50, 100, 200, 500) if math.log10(n) <= max(across)
        ]
    elif kind == "year" and max(across) - min(across) < 12:  # Or there would be halves of years.
        ticks = [(year, str(year)) for year in range(math.ceil(min(across)), math.floor(max(across)) + 1)]
    y_label = "" if kind == "pairs" else UNITS.get(units, (units, units))[chinese]
    return Chart("", marks, _LABELS[kind][chinese], y_label, ticks)
