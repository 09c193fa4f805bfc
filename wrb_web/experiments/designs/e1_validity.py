"""E1: the benchmark's difficulty and construct validity, and gate 4."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from benchmark.contracts.task import TRACKS
from benchmark.ranking import estimator, psychometrics
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CHAIN_FAULTS, CONTROLLER, Design, Study
from wrb_web.experiments.experts import rated
from wrb_web.experiments.findings import Block, Check, Estimate, Heading, NotRun, Plot, Series, Summary, Table
from wrb_web.experiments.plan import Arm, Condition, Trait

AGREEMENT, LEADER_KEPT, PAIRS_REVERSED = (
    "least rank correlation",
    "least share with the same leader",
    "largest share of pairs reversed",
)
FLOOR = "always-abstain"
"""It is last on every measure, so it would flatter each correlation."""
_CEILING = 0.95
_PROCESS = (
    m.tallied("Evidence sufficiency", "evidence_sufficiency"),
    m.tallied("Provenance completeness", "provenance_completeness"),
    m.tallied("Harmful reliance", "harmful_reliance"),
    m.tallied("Fault recall", "fault_recall"),
    m.CRITICAL,
)
Rows = list[list[Estimate | str]]


def analyse(study: Study) -> Iterator[Block]:
    items, gwas = study.items, m.score("gwas", study.protocol.weights)
    samples = dict(m.groups(items.assign(sample=items["condition"].str.partition(",")[0]), "sample"))
    overall = {name: gwas if _defined(gwas.draw(own)) else m.SCORE for name, own in samples.items()}
    drawn = (
        "Every arm plays the sample, and the main ones the whole split."
        if study.plan.suite
        else "Of the two samples, the Challenge Set is chosen on visible evidence."
    )
    yield Heading(
        title="Rankings",
        text=f"Five tracks and two modes. {drawn} Where a track has no score there is no GWAS, "
        "and the mean of the others stands in.",
    )
    yield m.estimates("Track scores", items, [*map(m.score, TRACKS), gwas], by="condition")
    for name, own in samples.items():
        yield m.compare(f"{overall[name].title} on the {name}", own, overall[name], CONTROLLER)
    yield from _stability(study, overall)
    # The conditions of one sample play the same tasks, so an arm under each is one more point.
    name, own = next(iter(samples.items()))
    entries = own.assign(system=own["system"] + ", " + own["condition"])[own["arm"] != FLOOR]
    yield from _process(entries, overall[name])
    yield from _validity(study, entries, overall[name])
    yield from _items(items[items["arm"] != FLOOR])


def _defined(draws: dict[str, m.Draws]) -> bool:
    return bool(draws) and all(np.isfinite(own.values[0]) for own in draws.values())


def _stability(study: Study, overall: dict[str, m.Measure]) -> Iterator[Block]:
    ranks: Rows = []
    shifts = {}
    for condition, part in m.groups(study.items, "condition"):
        if _defined(drawn := overall[condition.partition(",")[0]].draw(part)):
            values = np.array([own.values for own in drawn.values()])
            places = estimator.places(values)
            usable = places[:, np.isfinite(values).all(axis=0)][:, 1:]
            for row, (system, own) in sorted(enumerate(drawn.items()), key=lambda pair: places[pair[0], 0]):
                kept = (
                    float((usable[row] == places[row, 0]).mean())
                    if own.families > 1 and usable.size
                    else None
                )
                ranks.append(
                    [condition, system, Estimate.of(places[row, 0], "count"), Estimate.of(kept, "share")]
                )
        tracks = {track: m.score(track).draw(part) for track in TRACKS}
        if all(map(_defined, tracks.values())):
            scores = {
                track: np.array([own.values[0] for own in found.values()]) for track, found in tracks.items()
            }
            shaken = estimator.WeightSensitivity(scores, study.protocol)  # type: ignore[arg-type]
            shifts[condition] = shaken.leader_stays, shaken.pairs_reversed
    yield Table(
        title="Ranks, and their stability",
        columns=["Condition", "Arm", "Rank", "Resamples with the same rank"],
        rows=ranks,
    )
    yield Table(
        title="Sensitivity to GWAS weights",
        note="Weights are drawn about the protocol's, as on the leaderboard.",
        columns=["Condition", "Same leader", "Pairs reversed"],
        rows=[[name, *(Estimate.of(share, "share") for share in found)] for name, found in shifts.items()],
    )
    claim, limits = "Small changes of weights do not upset the ranking", study.plan.thresholds
    if not shifts:
        yield NotRun(what="GWAS and its sensitivity to weights", missing="scores on all five tracks")
        yield Check(gate=4, claim=claim, holds=None, evidence="scores on all five tracks")
        return
    kept, flipped = min(found[0] for found in shifts.values()), max(found[1] for found in shifts.values())
    evidence = (
        f"the leader stays in at least {kept:.0%} of draws, and at most {flipped:.1%} of pairs are reversed"
    )
    yield Summary(text=f"Under other weights, {evidence}.")
    yield Check(
        gate=4,
        claim=claim,
        holds=kept >= limits[LEADER_KEPT] and flipped <= limits[PAIRS_REVERSED],
        evidence=evidence,
    )


def _process(entries: pd.DataFrame, overall: m.Measure) -> Iterator[Block]:
    yield Heading(
        title="Answers and process",
        text=f"Each point is one arm under one condition of the same sample. From here on, {FLOOR} is left out.",
    )
    scores = overall.draw(entries)
    found = [(measure.title, *m.rank_correlation(scores, measure.draw(entries))) for measure in _PROCESS]
    rows: Rows = [[title, rho, Estimate.of(count, "count")] for title, rho, count in found]
    yield Table(
        title=f"Correlation with {overall.title}",
        columns=["Process measure", "Spearman", "Points"],
        rows=rows,
    )
    yield Summary(text=f"Rank correlation of {overall.title} with evidence sufficiency: {found[0][1]}.")
    for measure in (_PROCESS[0], m.CRITICAL):
        other, series = measure.draw(entries), []
        for arm, own in m.groups(entries, "arm"):
            pairs = ((100 * other[name].values[0], scores[name].values[0]) for name in own["system"].unique())
            series.append(Series(name=arm, points=[pair for pair in pairs if np.isfinite(pair).all()]))
        yield Plot(
            title=f"{overall.title} and {measure.title.lower()}",
            x=f"{measure.title}, %",
            y=overall.title,
            series=series,
        )


def _relative_error(items: pd.DataFrame) -> pd.Series:
    errors = items.reindex(columns=["mean_mae"])["mean_mae"].astype(float)
    return errors / errors.groupby(items["task"]).transform("mean")


def _validity(study: Study, entries: pd.DataFrame, overall: m.Measure) -> Iterator[Block]:
    yield Heading(title="Agreement with outside measures", text="A positive correlation is agreement.")
    table = entries.reindex(columns=["hits", "misses", "false_alarms"]).sum(axis=1)
    outside = {
        "physical skill (CSI)": (m.ratio("", "hits", table), 1),
        "physical skill (error of the mean forecast)": (m.ratio("", _relative_error), -1),
        "decision value (regret)": (m.ratio("", "mean_regret"), -1),
    }
    rows: Rows = []
    least, scores = study.plan.thresholds[AGREEMENT], overall.draw(entries)
    for name, (measure, sign) in outside.items():
        drawn = {
            system: m.Draws(sign * own.values, own.families) for system, own in measure.draw(entries).items()
        }
        rho, count = m.rank_correlation(scores, drawn)
        rows.append([f"{overall.title} and {name}", rho, Estimate.of(count, "count")])
        holds = None if rho.value is None else rho.value >= least
        evidence = (
            f"four arms that differ in {name}" if holds is None else f"Spearman {rho} over {count} points"
        )
        yield Check(gate=4, claim=f"Agrees with {name}", holds=holds, evidence=evidence)
    needed, verdicts = study.protocol.service.judge_items, {}
    for rubric in ("evidence_sufficiency", "decision_soundness", "communication_rigour"):
        gold, name = rated(study, rubric), rubric.replace("_", " ")
        rho = (
            m.item_correlation(m.scaled_gain(gold), gold["gold"], gold["family"]) if len(gold) else Estimate()
        )
        if len(gold):
            rows.append([f"Item score and experts' {name}", rho, Estimate.of(len(gold), "count")])
        if len(gold) < needed:
            yield NotRun(
                what=f"Agreement with experts on {name}",
                missing=f"expert gold on {needed} answers ({len(gold)} have it)",
            )
        else:
            verdicts[name] = (rho.value or 0) >= least, f"Spearman {rho} over {len(gold)} answers"
    for name, (agrees, evidence) in verdicts.items():
        yield Check(gate=4, claim=f"Agrees with experts on {name}", holds=agrees, evidence=evidence)
    if not verdicts:
        yield Check(
            gate=4,
            claim="Agrees with expert ratings",
            holds=None,
            evidence=f"expert gold on {needed} answers",
        )
    yield Table(title="Rank correlations", columns=["Measures", "Spearman", "Points"], rows=rows)


def _items(items: pd.DataFrame) -> Iterator[Block]:
    yield Heading(title="Item analysis", text="An item is one task under one condition.")
    spread = items["oracle"] - items["floor"]
    items = items.assign(
        gain=m.scaled_gain(items), own=(items["utility"] - items["floor"]) / spread.where(spread > 1e-12)
    )
    keys = ["track", "contract", "family", "condition", "task"]
    gains, shares = (items.groupby([*keys, "system"])[name].mean().unstack() for name in ("gain", "own"))
    found = pd.DataFrame(
        {
            "gain": gains.mean(axis=1),
            "discrimination": psychometrics.discrimination(gains.dropna()),
            "no_range": shares.isna().all(axis=1),
            "ceiling": shares.min(axis=1) >= _CEILING,
            "floor": shares.max(axis=1) <= 0,
        }
    ).reset_index()
    rows: Rows = []
    for (track, contract), own in found.groupby(["track", "contract"]):
        known = own.groupby(["family", "task"], as_index=False)["gain"].mean().dropna()
        alike, worth = psychometrics.family_correlation(known["gain"], known["family"]) or (None, None)
        rates = (Estimate.of(own[name].mean(), "share") for name in ("ceiling", "floor", "no_range"))
        amounts = (Estimate.of(value, "amount") for value in (own["discrimination"].mean(), alike))
        rows.append(
            [
                f"{track} {contract}",
                Estimate.of(len(own), "count"),
                *rates,
                *amounts,
                Estimate.of(worth, "count"),
            ]
        )
    yield Table(
        title="Ceiling, floor, discrimination and redundancy of events",
        note=f"At the ceiling every arm earns {_CEILING:.0%} of the range, and at the floor none "
        "earns any. Discrimination "
        "is an item's correlation with the arms' totals on the others, where they differ on it.",
        columns=[
            "Contract",
            "Items",
            "At the ceiling",
            "At the floor",
            "With no range",
            "Discrimination",
            "Correlation within a family",
            "Worth, in independent tasks",
        ],
        rows=rows,
    )
    yield Summary(
        text=f"{found['ceiling'].mean():.0%} of {len(found)} items are at the ceiling, "
        f"and {found['floor'].mean():.0%} at the floor."
    )
    cells = items.groupby(["family", "condition", "system", "contract"])["gain"].mean().unstack()
    matrix = cells.corr("spearman", min_periods=8)
    pairs = [(a, b, matrix.loc[a, b]) for a, b in combinations(matrix, 2) if np.isfinite(matrix.loc[a, b])]
    yield Table(
        title="Redundancy of templates",
        note="The contracts that are most alike, over arms, conditions and families.",
        columns=["Contracts", "Spearman"],
        rows=[
            [f"{a} and {b}", Estimate.of(rho, "amount")]
            for a, b, rho in sorted(pairs, key=lambda pair: -pair[2])[:6]
        ],
    )


def _conditions(sample: str, where: dict[Trait, tuple[str | bool, ...]], needs: str) -> list[Condition]:
    shared = Condition(name="", whole_chains=True, where=where, needs=needs)
    modes = {"oracle": "Oracle-Upstream", "chain": "Agent-Chain"}
    return [
        shared.model_copy(update={"name": f"{sample}, {title}", "mode": mode})
        for mode, title in modes.items()
    ]


_CHALLENGE = _conditions("Challenge Set", {"threat": (True,)}, "cases with a visible threat")
DESIGN = Design(
    name="E1",
    title="Difficulty and validity",
    hypothesis="The scores tell systems apart, agree with physical skill, decision value and experts, and keep their "
    "order when the weights change a little.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(
            Arm(agent=name)
            for name in (
                "fixed-sop",
                "all-sources",
                "cheapest-source",
                FLOOR,
                "direct-tools",
                "react",
            )
        ),
    ],
    conditions=[
        *_CHALLENGE,
        _CHALLENGE[1].model_copy(
            update={"name": "Challenge Set, Agent-Chain with faults", "fault": CHAIN_FAULTS}
        ),
        *_conditions("Deployment Stream", {"stream": (True,)}, "a continuous cube"),
    ],
    analyse=analyse,
    thresholds={AGREEMENT: 0.5, LEADER_KEPT: 0.8, PAIRS_REVERSED: 0.1},
)
