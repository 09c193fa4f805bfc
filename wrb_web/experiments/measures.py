"""Estimates and paired comparisons of item rows, by a bootstrap over event families and repeats."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from benchmark.contracts.task import TRACKS, Track
from benchmark.ranking import bootstrap
from benchmark.ranking.bootstrap import FamilySums, Values
from wrb_web.experiments.findings import Comparison, Contrast, Estimate, Style, Table

Column: TypeAlias = str | pd.Series | Callable[[pd.DataFrame], pd.Series]
EVEN_WEIGHTS: dict[Track, float] = dict.fromkeys(TRACKS, 1.0)


@dataclass(frozen=True)
class Draws:
    values: Values
    """The first is the data itself, and the others are resamples."""
    families: int

    def estimate(self, style: Style = "score", *, signed: bool = False) -> Estimate:
        if not np.isfinite(self.values[0]):
            return Estimate(style=style)
        finite = np.where(np.isfinite(self.values), self.values, np.nan)
        bounds = bootstrap.interval(finite, self.families)
        return Estimate(value=float(self.values[0]), interval=bounds, style=style, signed=signed)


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


def _sums(items: pd.DataFrame, top: pd.Series, bottom: pd.Series) -> tuple[list[str], FamilySums]:
    codes, systems = pd.factorize(items["system"])
    keys = (items[name] for name in ("family", "repeat", "track", "contract"))
    return list(systems), FamilySums.of(zip(codes, *keys, top, bottom, strict=True))  # type: ignore[arg-type]


def ratio(
    title: str, top: Column, bottom: Column | None = None, style: Style = "share", lower: bool = False
) -> Measure:
    """The sum of `top` over the sum of `bottom`, or its mean. A row with no number does not count."""

    def draw(items: pd.DataFrame) -> dict[str, Draws]:
        above = _numbers(items, top)
        below = (above.notna() * (1.0 if bottom is None else _numbers(items, bottom))).fillna(0)
        systems, sums = _sums(items.assign(track="", contract=""), above.fillna(0), below)
        met = (sums.sums[..., 1].sum(axis=(1, 3)) > 0).sum(axis=1).tolist()
        return dict(zip(systems, map(Draws, sums.scores({})[""], met), strict=True))

    return Measure(title, draw, style, lower)


def tallied(title: str, name: str, lower: bool = False) -> Measure:
    """One of the diagnostics' rates."""

    def count(key: str) -> Column:
        return lambda items: items["tally"].map(lambda tally: tally.get(key, 0))

    return ratio(title, count(name), count(f"{name}/of"), lower=lower)


def score(of: str = "", weights: Mapping[Track, float] = EVEN_WEIGHTS) -> Measure:
    """A track's score, `gwas`, or by default the mean over the tracks that were played."""

    def draw(items: pd.DataFrame) -> dict[str, Draws]:
        gain, spread = items["utility"] - items["floor"], items["oracle"] - items["floor"]
        systems, sums = _sums(items, gain, spread)
        found = sums.scores(weights)
        if not (names := [name for name in ([of] if of else TRACKS) if name in found]):
            return {}
        values = np.ma.masked_invalid([found[name] for name in names]).mean(axis=0).filled(np.nan)
        families = sums.families if any(map(sums.shows_spread, names)) else 1
        return {system: Draws(own, families) for system, own in zip(systems, values, strict=True)}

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


def scaled_gain(items: pd.DataFrame) -> pd.Series:
    """Each row's gain over the floor, in units of its contract's mean range. Its mean is the contract's score."""
    spread = (items["oracle"] - items["floor"]).groupby(items["contract"]).transform("mean")
    return (items["utility"] - items["floor"]) / spread.where(spread > 1e-12)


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
    found = bootstrap.compare(first.values, second.values, families)
    fields: dict[str, object] = {
        "lead": Estimate(value=found.difference, interval=found.interval, style=measure.style, signed=True),
        "effect_size": found.effect_size,
        "p_value": found.p_value,
    }
    if measure is CRITICAL:
        times = first.values / np.where(second.values > 0, second.values, np.nan)
        fields["relative"] = Draws(times, families).estimate("amount")
    return fields


def compare(
    title: str,
    items: pd.DataFrame,
    measure: Measure,
    reference: str,
    by: str | None = "condition",
    note: str = "",
) -> Comparison:
    """The reference arm less each other system, with Holm's correction over the whole table.

    A system with a language model meets the reference with the same model, where that was played.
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
    adjusted = bootstrap.holm([row.p_value for row in rows])
    return Comparison(
        title=title,
        measure=measure.title,
        reference=reference,
        lower_is_better=measure.lower_is_better,
        rows=[row.model_copy(update={"p_holm": p}) for row, p in zip(rows, adjusted, strict=True)],
        note=note,
    )


def rank_correlation(first: Mapping[str, Draws], second: Mapping[str, Draws]) -> tuple[Estimate, int]:
    """Spearman's, across the systems that have both measures, and their number. Under four it is undefined."""
    names = [n for n in first if n in second and np.isfinite([first[n].values[0], second[n].values[0]]).all()]
    if len(names) < 4:
        return Estimate(style="amount"), len(names)
    # Rounded, so that systems which differ only in the order of a sum tie.
    left, right = (pd.DataFrame([side[n].values for n in names]).round(9) for side in (first, second))
    both = left.notna() & right.notna()
    with np.errstate(invalid="ignore", divide="ignore"):
        values = left.where(both).rank().corrwith(right.where(both).rank()).to_numpy()
    families = min(side[name].families for side in (first, second) for name in names)
    return Draws(values, families).estimate("amount"), len(names)


def item_correlation(first: pd.Series, second: pd.Series, families: pd.Series) -> Estimate:
    """Spearman's, across rows, with an interval from resampling their families."""
    pairs = pd.DataFrame({"first": first, "second": second, "family": families}).dropna()
    if len(pairs) < 4:
        return Estimate(style="amount")
    members = list(pairs.groupby("family").indices.values())
    drawn = np.random.default_rng(0).integers(len(members), size=(bootstrap.RESAMPLES, len(members)))
    samples = (np.concatenate([members[n] for n in draw]) for draw in (range(len(members)), *drawn))
    values = [pairs.iloc[rows, :2].corr("spearman").iloc[0, 1] for rows in samples]
    return Draws(np.array(values), len(members)).estimate("amount")
