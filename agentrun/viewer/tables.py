"""A run's summary, laid out for its page."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from agentrun.runs.models import Run
from benchmark.contracts.objects import CANONICAL_UNITS
from benchmark.contracts.task import TRACK_TITLES

if TYPE_CHECKING:
    from benchmark.displays.figures import Chart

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


def reliability_curves(tables: Iterable[Row]) -> list["Chart"]:
    """One diagram with a curve for each table, or none."""
    from benchmark.displays.figures import Chart, Mark, series_colour
    from benchmark.presentation.words import plain

    marks = []
    for number, table in enumerate(tables):
        name, bins, colour = plain(describe_event(table)), table["bins"], series_colour(number)
        points = [(100 * row["mean_probability"], 100 * row["observed_frequency"]) for row in bins]
        tips = [
            f"{name}: forecast {x:.0f}%, observed {y:.0f}%, {row['count']:,.0f} cases"
            for (x, y), row in zip(points, bins, strict=True)
        ]
        marks += [
            Mark("line", points, colour, name, dashed=number >= 6),
            Mark("dots", points, colour, tips=tips),
        ]
    diagonal = Mark("line", [(0, 0), (100, 100)], "border-strong", "perfectly reliable", size=1, dashed=True)
    chart = Chart("Reliability diagram", [diagonal, *marks], "Forecast (%)", "Observed (%)", height=280)
    return [chart] if marks else []


def track_sections(summary: Row) -> list[Row]:
    return [
        {
            **track,
            "name": name,
            "title": TRACK_TITLES[name],
            "interval": summary["intervals"]["of"].get(name),
            "table": metric_table(track["metrics"]),
            "curves": reliability_curves(track["reliability"]),
        }
        for name, track in sorted(summary["tracks"].items())
    ]


def diagnostic_rows(summary: Row) -> list[Row]:
    """Those that had a case."""
    from benchmark.ranking.diagnostics import RATES

    rates = summary["diagnostics"]["rates"]
    rows = [{"title": title, **rates[name]} for name, title in RATES.items() if rates.get(name, {}).get("of")]
    alerts = {"alerts_issued": 0.0, "false_alerts": 0.0}
    for metric in summary["tracks"].get("T3", {}).get("metrics", ()):
        if metric["name"] in alerts:
            alerts[metric["name"]] += (
                metric["value"] * summary["tracks"]["T3"]["contracts"][metric["event"]]["tasks"]
            )
    if issued := round(alerts["alerts_issued"]):
        rows.append(
            {
                "title": "Alert fatigue: actions that no hazard followed",
                "value": alerts["false_alerts"] / issued,
                "of": issued,
            }
        )
    return rows


def rivals(runs: Sequence[Run]) -> list[Row]:
    """Finished runs on the same tasks, with the Pareto fronts that each lies on among those with its fault."""
    from benchmark.ranking.bootstrap import fronts
    from benchmark.ranking.scores import track_score

    rows = []
    for run in runs:
        found: Row = run.headline or {}
        quality = found["gwas"] if found["gwas"] is not None else track_score(found["scores"].values())
        rows.append({**found, "run": run, "quality": quality})
    for fault in {run.fault for run in runs}:
        alike = [row for row in rows if row["run"].fault == fault]
        points = [
            (r["quality"] or 0, r["critical_violations"], r["cost"], r["latency_seconds"]) for r in alike
        ]
        for row, names in zip(alike, fronts(points), strict=True):
            row["fronts"] = names
    return rows
