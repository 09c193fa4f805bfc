"""Turns comparisons into a gate's checks, and into sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd

from wrb_web.experiments.findings import Comparison, Contrast, Summary
from wrb_web.experiments.measures import DECLINED
from wrb_web.experiments.plan import Plan
from wrb_web.experiments.states import is_injected

TOO_FEW = "at least two event families"


def gains(row: Contrast, plan: Plan) -> bool:
    """By the registered effect size or more, and clearly after Holm's correction."""
    return row.clear(plan.alpha) and (row.lead.value or 0) >= plan.effect_size


def loses(row: Contrast, plan: Plan) -> bool:
    return row.clear(plan.alpha) and (row.lead.value or 0) <= -plan.effect_size


def fewer(row: Contrast, plan: Plan) -> bool:
    """Clearly fewer errors, or none where the rival has none either."""
    return (row.clear(plan.alpha) and (row.lead.value or 0) < 0) or row.own.value == row.lead.value == 0


def tested(rows: Sequence[Contrast]) -> bool:
    return bool(rows) and all(row.p_holm is not None for row in rows)


def lead_over(comparison: Comparison, system: str, where: str = "") -> Summary:
    """A sentence on the reference's lead over one system, in each group."""
    rows = [row for row in comparison.rivals if row.system == system]
    leads = (
        "; ".join(f"{row.lead}{f' on {row.group}' if row.group else ''}" for row in rows) or "not measured"
    )
    return Summary(text=f"{comparison.measure}{where}, {comparison.reference} less {system}: {leads}.")


def declined(items: pd.DataFrame, system: str) -> Iterator[Summary]:
    """Declining earns the floor, which looks like a gain wherever a rival falls below it."""
    if len(clean := items[(items["system"] == system) & ~is_injected(items)]):
        share = DECLINED.draw(clean)[system].values[0]
        yield Summary(
            text=f"{system} abstained or escalated on {share:.0%} of the tasks with no injected fault."
        )
