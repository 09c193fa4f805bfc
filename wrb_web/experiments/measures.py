"""The named measures of experiments, and their tables. `benchmark.ranking.frames` does the statistics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from benchmark.contracts.task import TRACKS, Track
from benchmark.ranking import bootstrap, frames
from benchmark.ranking.frames import scaled_gain as scaled_gain
from benchmark.ranking.scores import PROTOCOL_1_RULES
from wrb_web.experiments.findings import Comparison, Contrast, Estimate, Style, Table

Column: TypeAlias = str | pd.Series | Callable[[pd.DataFrame], pd.Series]
EVEN_WEIGHTS: dict[Track, float] = dict.fromkeys(TRACKS, 1.0)


class Draws(bootstrap.Draws):
    def estimate(self, style: Style = "score", *, signed: bool = False) -> Estimate:
        if self.value is None:
            return Estimate(style=style)
        return Estimate(value=self.value, interval=self.interval, style=style, signed=signed)


def _shown(drawn: bootstrap.Draws) -> Draws:
    return Draws(drawn.values, drawn.families)


@dataclass(frozen=True)
class Measure:
    title: str
    draw: Callable[[pd.DataFrame], dict[str, Draws]]
    """By system. Rows of the same families get the same resamples, whatever the measure."""
    style: Style = "score"
    lower_is_better: bool = False


def _numbers(items: pd.DataFrame, column: Column) -> pd.Series:
    if isinstance(column, pd.Series):
        return column.loc[items.index].astype(float)
    if callable(column):
        return column(items).astype(float)
    return items[column].astype(float) if column in items else pd.Series(np.nan, items.index)


def ratio(
    title: str, top: Column, bottom: Column | None = None, style: Style = "share", lower: bool = False
) -> Measure:
    """The sum of `top` over the sum of `bottom`, or its mean. A row with no number does not count."""

    def draw(items: pd.DataFrame) -> dict[str, Draws]:
        found = frames.ratios(items, _numbers(items, top), 1.0 if bottom is None else _numbers(items, bottom))
        return {system: _shown(own) for system, own in found.items()}

    return Measure(title, draw, style, lower)


def tallied(title: str, name: str, lower: bool = False) -> Measure:
    """One of the diagnostics' rates."""

    def count(key: str) -> Column:
        return lambda items: items["tally"].map(lambda tally: tally.get(key, 0))

    return ratio(title, count(name), count(f"{name}/of"), lower=lower)


def score(of: str = "", weights: Mapping[Track, float] = EVEN_WEIGHTS) -> Measure:
    """A track's score, `gwas`, or by default the mean over the tracks that were played.

    It is pooled as the protocol's `ScoringRules` say, which the rows hold in the column `rules`.
    """

    def draw(items: pd.DataFrame) -> dict[str, Draws]:
        rules = items["rules"].iloc[0] if "rules" in items else PROTOCOL_1_RULES
        found = frames.scores(items, [of] if of else TRACKS, weights, rules)
        return {system: _shown(own) for system, own in found.items()}

    return Measure(of.upper() or "Score", draw)


SCORE = score()
CRITICAL = ratio("Critical errors", "critical", lower=True)
COST = ratio("Credits a task", "cost", style="amount", lower=True)
LATENCY = ratio("Modelled seconds a task", "latency_seconds", style="amount", lower=True)
DECLINED = ratio("Abstained or escalated", lambda items: items["outcome"].isin(["abstained", "escalated"]))


def net_score(price: float) -> Measure:
    def draw(items: pd.DataFrame) -> dict[str, Draws]:
        costs = COST.draw(items)
        return {
            system: Draws(own.values - price * costs[system].values, own.families)
            for system, own in SCORE.draw(items).items()
        }

    return Measure("Net utility", draw)


def beside(items: pd.DataFrame, other: pd.DataFrame, column: str, on: Sequence[str]) -> pd.Series:
    """For each row, the value in the row of `other` that agrees with it on these columns."""
    keys = list(on)
    found = items[keys].merge(other[[*keys, column]].drop_duplicates(keys), on=keys, how="left")
    return found[column].set_axis(items.index)


def in_every_condition(items: pd.DataFrame) -> pd.DataFrame:
    """So that conditions can be compared task by task."""
    met = items.groupby(["task", "repeat"])["condition"].transform("nunique")
    return items[met == items["condition"].nunique()]


def groups(items: pd.DataFrame, by: str | None) -> Iterator[tuple[str, pd.DataFrame]]:
    if by:
        yield from ((str(name), part) for name, part in items.groupby(by, sort=False))
    elif len(items):
        yield "", items


def estimates(
    title: str, items: pd.DataFrame, measures: Sequence[Measure], by: str | None = None, note: str = ""
) -> Table:
    rows: list[list[Estimate | str]] = []
    for group, part in groups(items, by):
        drawn = [(measure.draw(part), measure.style) for measure in measures]
        for system in part["system"].unique():
            cells = [
                found[system].estimate(style) if system in found else Estimate() for found, style in drawn
            ]
            rows.append([*([group] if by else []), system, *cells])
    columns = [*([by.capitalize()] if by else []), "Arm", *(measure.title for measure in measures)]
    return Table(title=title, columns=columns, rows=rows, note=note)


def _contrast(first: Draws, second: Draws, measure: Measure) -> dict[str, object]:
    families = min(first.families, second.families)
    found = first.less(second)
    fields: dict[str, object] = {
        "lead": Estimate(value=found.difference, interval=found.interval, style=measure.style, signed=True),
        "effect_size": found.effect_size,
        "p_value": found.p_value,
    }
    if measure is CRITICAL:
        times = first.values / np.where(second.values > 0, second.values, np.nan)
        fields["relative"] = Draws(times, families).estimate("amount")
    return fields


def _same_figure(row: Contrast, table: Comparison) -> Contrast | None:
    def figure(one: Contrast) -> tuple[object, ...]:
        return one.group, one.system, one.against, one.families, round(one.lead.value or 0, 9)

    return next((other for other in table.rivals if figure(other) == figure(row)), None)


def compare(
    title: str,
    items: pd.DataFrame,
    measure: Measure,
    reference: str,
    by: str | None = "condition",
    note: str = "",
    tested_in: Comparison | None = None,
) -> Comparison:
    """The reference arm less each other system, with Holm's correction over the whole table.

    A system with a language model meets the reference with the same model, where that was played.
    A lead that `tested_in` already has is repeated from there, and not counted, so that a figure has one p.
    """
    rows = []
    for group, part in groups(items, by):
        drawn, systems = measure.draw(part), part.drop_duplicates("system")
        references = dict(systems.loc[systems["arm"] == reference, ["model", "system"]].to_numpy())
        for system, arm, model in systems[["system", "arm", "model"]].to_numpy() if drawn else ():
            own, against = drawn[system], references.get(model) or references.get("", "")
            row = Contrast(group=group, system=system, own=own.estimate(measure.style), families=own.families)
            if against and arm != reference:
                row = row.model_copy(update={"against": against, **_contrast(drawn[against], own, measure)})
            rows.append(row)
    earlier = [_same_figure(row, tested_in) if tested_in else None for row in rows]
    adjusted = bootstrap.holm(
        [None if same else row.p_value for row, same in zip(rows, earlier, strict=True)]
    )
    if tested_in and any(earlier):
        note = f"{note} A lead that is also in “{tested_in.title}” has its Holm's p from there.".strip()
    return Comparison(
        title=title,
        measure=measure.title,
        reference=reference,
        lower_is_better=measure.lower_is_better,
        rows=[
            same or row.model_copy(update={"p_holm": p})
            for row, same, p in zip(rows, earlier, adjusted, strict=True)
        ],
        note=note,
    )


def rank_correlation(first: Mapping[str, Draws], second: Mapping[str, Draws]) -> tuple[Estimate, int]:
    """Spearman's, across the systems that have both measures, and their number."""
    drawn, count = frames.rank_correlation(first, second)
    return _shown(drawn).estimate("amount"), count


def item_correlation(first: pd.Series, second: pd.Series, families: pd.Series) -> Estimate:
    """Spearman's, across rows."""
    return _shown(frames.item_correlation(first, second, families)).estimate("amount")
