"""A run's summary, laid out for its page."""

from collections.abc import Iterable
from typing import Any

from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.contracts.task import TRACK_TITLES

_TITLES = {"brier": "Brier", "brier_skill": "Brier skill", "reliability": "Reliability"}
_IN_THE_VARIABLES_UNIT = ("crps", "mae", "rmse")
Row = dict[str, Any]


def describe_event(labels: Row) -> str:
    words = [str(labels.get(key, "")).replace("_", " ") for key in ("event", "variable")]
    units = CANONICAL_UNITS.get(labels.get("variable", ""), "")
    if "threshold" in labels:
        words.append(f"at {labels['threshold']:g} {'' if units == '1' else units}")
    elif units:
        words.append(f"({units})")
    others = [
        str(v)
        for k, v in labels.items()
        if k not in ("event", "variable", "threshold", "lead_minutes", "bins")
    ]
    return " ".join(filter(None, [*words, *others])).strip() or "all"


def _lead(minutes: float | None) -> str:
    if minutes is None:
        return "all"
    return f"{minutes:g} min" if minutes <= 180 else f"{minutes / 60:g} h"


def metric_table(metrics: Iterable[Row]) -> Row:
    """One line for each set of labels, and one column for each metric."""
    lines: dict[tuple[str, str], Row] = {}
    names: dict[str, None] = {}
    for metric in metrics:
        labels = {key: value for key, value in metric.items() if key not in ("name", "value")}
        lines.setdefault((describe_event(labels), _lead(labels.get("lead_minutes"))), {})[metric["name"]] = (
            metric["value"]
        )
        names[metric["name"]] = None
    columns = sorted(names, key=lambda name: name in _IN_THE_VARIABLES_UNIT)
    return {
        "columns": [
            _TITLES.get(n) or (n.upper() if len(n) <= 4 else n.replace("_", " ").capitalize())
            for n in columns
        ],
        "lines": [
            {"event": event, "lead": lead, "values": [values.get(name) for name in columns]}
            for (event, lead), values in lines.items()
        ],
    }


def reliability_curves(tables: Iterable[Row]) -> list[Row]:
    """Points in a 100 x 100 box, with y downward as in SVG."""
    return [
        {
            "title": describe_event(table),
            "points": [
                {
                    **row,
                    "x": round(100 * row["mean_probability"], 1),
                    "y": round(100 - 100 * row["observed_frequency"], 1),
                }
                for row in table["bins"]
            ],
        }
        for table in tables
    ]


def track_sections(summary: Row) -> list[Row]:
    return [
        {
            **track,
            "name": name,
            "title": TRACK_TITLES[name],
            "table": metric_table(track["metrics"]),
            "curves": reliability_curves(track["reliability"]),
        }
        for name, track in sorted(summary["tracks"].items())
    ]
