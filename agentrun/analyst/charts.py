"""The geometry of an answer's chart. `analyst/chart.html` draws it as SVG."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from agentrun.analyst.engine.scales import scale
from agentrun.analyst.language.phrases import UNITS

Json = dict[str, Any]
Points = Sequence[Sequence[float]]
LEFT, RIGHT, TOP, BOTTOM = 52, 620, 22, 196
_LABELS = {
    "year": ("Year", "年份"),
    "period": ("Return period (years)", "重现期（年）"),
    "models": ("One dot a model; the box spans the quartiles", "每点一个模式，方框为四分位区间"),
    "pairs": ("One dot a year: the second series against the first", "每点一年：纵轴为第二条序列"),
}


def _axis(values: Sequence[float], start: int, end: int) -> tuple[Callable[[float], float], list[float]]:
    margin = (max(values) - min(values)) * 0.04 or 1.0
    low, high = min(values) - margin, max(values) + margin
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(power * n for n in (1, 2, 5, 10) if (high - low) / (power * n) <= 7)
    ticks = [round(n * step, 9) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1), ticks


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


def _bar_chart(call: Json, chinese: bool) -> Json:
    """Amounts are bars from zero. Temperatures and pressures have no such zero, and are dots."""
    units, shown = _shown_units(call)
    bars = [(label, shown(value), marked) for label, value, marked in call["result"]["bars"]]
    from_zero = units == "days" or "precipitation" in call["arguments"]["variable"]
    y, up = _axis([value for _, value, _ in bars] + [0.0] * from_zero, BOTTOM, TOP)
    width = (RIGHT - LEFT) / len(bars)
    middles = [round(LEFT + (n + 0.5) * width, 1) for n in range(len(bars))]
    longest = max(len(label.encode("gbk", "replace")) for label, _, _ in bars)
    every = math.ceil((longest * 5.6 + 6) / width)
    if every > 1 and len(bars) <= 12 and not chinese and bars[0][0][:3].isalpha() and longest < 15:
        labels = [(x, label[:3]) for x, (label, _, _) in zip(middles, bars, strict=True)]
    else:
        labels = [(x, label) for x, (label, _, _) in zip(middles, bars, strict=True)][every // 2 :: every]
    half = round(min(width * 0.4, 40), 1)
    marks = [
        {"x": x, "left": round(x - half, 1), "width": 2 * half, "y": y(value), "marked": marked}
        | {"height": round(y(0) - y(value), 1), "title": f"{label}: {value:.5g}"}
        for x, (label, value, marked) in zip(middles, bars, strict=True)
    ]
    return {
        "bars" if from_zero else "points": marks,
        "across": labels,
        "up": [(y(tick), f"{tick:g}") for tick in up],
        "units": UNITS.get(units, (units, units))[chinese],
        "label": "",
    }


def chart_of(call: Json, chinese: bool) -> Json | None:
    if len(call["result"].get("bars", ())) > 1:
        return _bar_chart(call, chinese)
    if len(call["result"]["series"]) < 2 and call["operator"] != "multi_model":
        return None
    (kind, marks), (units, shown) = _marks(call), _shown_units(call)
    marks = {name: [[(a, shown(b)) for a, b in shape] for shape in shapes] for name, shapes in marks.items()}
    points = [point for shapes in marks.values() for shape in shapes for point in shape]
    (x, across), (y, up) = (
        _axis([p[0] for p in points], LEFT, RIGHT),
        _axis([p[1] for p in points], BOTTOM, TOP),
    )
    labels = [(tick, f"{tick:g}") for tick in across if kind != "year" or tick == int(tick)]
    if kind == "models":
        labels = list(enumerate(spread["scenario"] for spread in call["result"]["scenarios"]))
    elif kind == "period":
        labels = [
            (math.log10(n), str(n)) for n in (2, 5, 10, 20, 50, 100, 200, 500) if x(math.log10(n)) <= RIGHT
        ]
    return {
        **{
            name: [" ".join(f"{x(a)},{y(b)}" for a, b in shape) for shape in shapes]
            for name, shapes in marks.items()
        },
        "dots": [
            (x(a), y(b), f"{a:g}: {b:.4g}" if kind == "year" else f"{b:.4g}")
            for shape in marks["dots"]
            for a, b in shape
        ],
        "across": [(x(tick), label) for tick, label in labels],
        "up": [(y(tick), f"{tick:g}") for tick in up],
        "units": "" if kind == "pairs" else UNITS.get(units, (units, units))[chinese],
        "label": _LABELS[kind][chinese],
    }
