"""A finished experiment as a page, and as one HTML file that needs nothing else."""

import base64
import gzip
from itertools import groupby
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from benchmark.ranking.bootstrap import RELIABLE_FAMILIES, RESAMPLES
from wrb_web.experiments.figures import forest_marks, plot_marks
from wrb_web.experiments.findings import (
    Block,
    Check,
    Comparison,
    Heading,
    Minute,
    NotRun,
    Panel,
    Plot,
    Summary,
    Table,
)
from wrb_web.experiments.gates import GATES, status_of
from wrb_web.experiments.items import Row, as_csv, stored_rows
from wrb_web.experiments.models import Experiment
from wrb_web.experiments.plan import DATA_TITLES, Plan

ROWS_SHOWN = 200
_PLAIN_CSV_BYTES = 8_000_000


def _shown(block: Block, plan: Plan) -> dict[str, Any]:
    if isinstance(block, Plot):
        systems = [arm.label(model) for model in ("", *plan.models) for arm in plan.arms]
        return {"block": block, "marks": plot_marks(block, systems)}
    if isinstance(block, Comparison):
        return {"block": block, "marks": forest_marks(block, plan.alpha)}
    if isinstance(block, Table):
        numeric = [not isinstance(cell, str) for cell in block.rows[0]]
        sets = [list(rows) for _, rows in groupby(block.rows, key=lambda row: row[0])]
        return {"block": block, "head": list(zip(block.columns, numeric, strict=True)), "sets": sets}
    return {"block": block}


def _has_content(block: Block) -> bool:
    if isinstance(block, Plot):
        return any(series.points for series in block.series)
    if isinstance(block, Table):
        numbers = [cell.value for row in block.rows for cell in row if not isinstance(cell, str)]
        return bool(block.rows) and set(numbers) != {None}
    return bool(block.rows) if isinstance(block, Comparison) else isinstance(block, Heading)


def _body(panel: Panel) -> list[Block]:
    """A heading with nothing under it says so."""
    blocks = list(filter(_has_content, panel.blocks))
    return [
        Heading(title=block.title, text="This data holds nothing to measure it on.")
        if isinstance(block, Heading) and isinstance(following, Heading | None)
        else block
        for block, following in zip(blocks, [*blocks[1:], None], strict=False)
    ]


def _panel(panel: Panel, plan: Plan, rows: list[Row]) -> dict[str, Any]:
    checks, own = panel.only(Check), [row for row in rows if row["data"] == panel.data]
    body = groupby(_body(panel), key=lambda block: block.kind)
    return {
        "panel": panel,
        "title": DATA_TITLES[panel.data],
        "reliable": panel.families >= RELIABLE_FAMILIES,
        "summaries": panel.only(Summary),
        "minutes": panel.only(Minute),
        "not_run": panel.only(NotRun),
        "gate": checks
        and {
            "number": checks[0].gate,
            "title": GATES[checks[0].gate][0],
            "status": status_of(checks),
            "checks": checks,
        },
        "runs_of_blocks": [(kind, [_shown(block, plan) for block in blocks]) for kind, blocks in body],
        "items": own[:: -(-len(own) // ROWS_SHOWN) or 1],
        "item_count": len(own),
        "left_out": sum(not row["counted"] for row in own),
    }


def report_context(experiment: Experiment, rows: list[Row]) -> dict[str, Any]:
    findings, plan = experiment.findings, experiment.plan
    return {
        "experiment": experiment,
        "plan": plan,
        "panels": [_panel(panel, plan, rows) for panel in findings.panels],
        "not_run": findings.not_run,
        "reliable_families": RELIABLE_FAMILIES,
        "resamples": RESAMPLES,
    }


def file_stem(experiment: Experiment) -> str:
    return f"{experiment.design}-{str(experiment.pk)[:8]}"


def report_file(experiment: Experiment) -> str:
    rows = stored_rows(experiment)
    data, name, kind = as_csv(rows).encode(), f"{file_stem(experiment)}.csv", "text/csv"
    if len(data) > _PLAIN_CSV_BYTES:
        data, name, kind = gzip.compress(data), f"{name}.gz", "application/gzip"
    sheets = (
        Path(str(finders.find(f"css/{sheet}.css"))).read_text("utf-8") for sheet in ("wrb", "experiments")
    )
    context = {
        "styles": "".join(sheets),
        "items_url": f"data:{kind};base64,{base64.b64encode(data).decode()}",
        "items_name": name,
    }
    return render_to_string("experiments/report_file.html", report_context(experiment, rows) | context)
