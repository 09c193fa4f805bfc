"""The one estimator: from scored items to scores, intervals, net utility and paired comparisons."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACKS, Track
from benchmark.ranking import bootstrap
from benchmark.ranking.bootstrap import Draws, FamilySums, SumRow, Values
from benchmark.ranking.diagnostics import coverage_risk, pool_diagnostics
from benchmark.ranking.item import ScoredItem
from benchmark.ranking.sample import Sample
from benchmark.ranking.scores import Tally
from benchmark.ranking.summary import (
    Difference,
    Estimate,
    NetDifferences,
    NetUtility,
    PairedComparison,
    Scores,
    Summary,
)

__all__ = ["compare", "score", "summarise"]

WEIGHT_DRAWS, WEIGHT_CONCENTRATION = 500, 50
SIGNIFICANCE = 0.05
TIE = 1e-9


class Resampled:
    """Several participants' scores under the same resamples of families, which makes their differences paired.

    `scores` and `net_utilities` map a track (or `gwas`) to each participant's draws, in the order given.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        protocol: Protocol,
        tasks: set[str] | None = None,
        *,
        on_board: bool = False,
    ) -> None:
        # Under protocol 1, whose figures are frozen, a run's intervals count the families of all its tracks.
        self._own_families = on_board or protocol.scoring.pooling == "tasks"
        self._samples, self._tasks, self.protocol = samples, tasks, protocol
        if not any(sample.tasks for sample in samples) or tasks == set():
            raise Refusal("these runs have no scored task in common")
        self.sums = self._sums_of(Sample.gain_rows)

    def _sums_of(self, rows_of: Callable[[Sample, int, set[str] | None], Iterable[SumRow]]) -> FamilySums:
        rows = (rows_of(sample, system, self._tasks) for system, sample in enumerate(self._samples))
        return FamilySums.of(chain.from_iterable(rows))

    @classmethod
    def paired(cls, participants: Iterable[Iterable[ScoredItem]], protocol: Protocol) -> "Resampled":
        """Over the tasks that all of them did."""
        samples = [Sample(items) for items in participants]
        return cls(samples, protocol, set(samples[0].tasks).intersection(*(s.tasks for s in samples[1:])))

    @property
    def families(self) -> int:
        return self.sums.families

    @property
    def reliable(self) -> bool:
        return self.families >= bootstrap.RELIABLE_FAMILIES

    @cached_property
    def scores(self) -> dict[str, list[Draws]]:
        rules = self.protocol.scoring
        found = self.sums.scores(self.protocol.weights, rules=rules)
        counts = {name: self.sums.families_behind(name, own_only=self._own_families) for name in found}
        return {name: [Draws(own, counts[name]) for own in values] for name, values in found.items()}

    @cached_property
    def net_utilities(self) -> dict[str, list[Draws]]:
        # With the same families and seed, the credits are resampled as the scores were.
        credits, price = self._sums_of(Sample.credit_rows).scores({}), self.protocol.scoring.price_per_credit
        return {
            track: [
                Draws(own.values - price * spent, own.families)
                for own, spent in zip(self.scores[track], credits[track], strict=True)
            ]
            for track in TRACKS
            if track in credits
        }


def score(items: Iterable[ScoredItem], protocol: Protocol) -> Scores:
    """The scores, gates and metrics alone, with no resampling."""
    tally = Tally()
    for item in items:
        tally.add(item)
    return tally.scores(protocol)


def summarise(items: Iterable[ScoredItem], protocol: Protocol) -> Summary:
    """One participant's scores with their intervals, gates, metrics, costs and diagnostics. Reads the items once."""
    tally, sample, traced = Tally(), Sample(), True
    diagnosed: Counter[str] = Counter()
    answers: Counter[tuple[float | None, bool]] = Counter()
    for item in items:
        episodes = tally.episodes
        tally.add(item)
        sample.add(item)
        traced &= item.traced
        if tally.episodes > episodes:
            diagnosed.update(item.tally)
        if item.outcome == "answered":
            answers[item.confidence, item.below_floor] += 1
    if not sample.tasks:
        raise Refusal("there is no scored task to summarise")
    resampled = Resampled([sample], protocol)
    scores = tally.scores(protocol)
    unread = ("T4", "gwas") if any(track.bounds for track in scores.tracks.values()) else ()
    net = {
        name: Estimate(value=own.value, interval=own.interval)
        for name, [own] in resampled.net_utilities.items()
        if name not in unread
    }
    return Summary.model_validate(
        {
            **dict(scores),
            "episodes": tally.episodes,
            "mean_costs": tally.mean_costs()._asdict(),
            "traced": traced,
            "intervals": {
                "families": resampled.families,
                "reliable": resampled.reliable,
                "of": {
                    name: None if name in unread else own.interval for name, [own] in resampled.scores.items()
                },
            },
            "diagnostics": {
                **pool_diagnostics([diagnosed]),
                "coverage_risk": coverage_risk(answers.elements(), len(sample.tasks)),
            },
            "net_utility": NetUtility(price_per_credit=protocol.scoring.price_per_credit, tracks=net),
        }
    )


def compare(
    reference: Iterable[ScoredItem], others: Iterable[tuple[str, Iterable[ScoredItem]]], protocol: Protocol
) -> PairedComparison:
    """Each of the others, given as (name, items), less the reference: in score and in net utility.

    It is paired on the tasks that all of them did, and refuses if there is none.
    """
    named = list(others)
    names = [name for name, _ in named]
    resampled = Resampled.paired([reference, *(items for _, items in named)], protocol)
    return PairedComparison(
        families=resampled.families,
        reliable=resampled.reliable,
        rows=_differences(resampled.scores, names),
        net_utility=NetDifferences(
            price_per_credit=protocol.scoring.price_per_credit,
            rows=_differences(resampled.net_utilities, names),
        ),
    )


def _differences(draws: Mapping[str, Sequence[Draws]], names: Sequence[str]) -> list[Difference]:
    tests = [
        (of, name, own.less(reference))
        for of, (reference, *rest) in draws.items()
        for name, own in zip(names, rest, strict=True)
    ]
    adjusted = bootstrap.holm([test.p_value for *_, test in tests])
    return [
        Difference(agent=name, score=of, p_holm=p_holm, **asdict(test))
        for (of, name, test), p_holm in zip(tests, adjusted, strict=True)
    ]


class PeopleAndAgent(NamedTuple):
    """A score of people beside an agent's, on the answers that both gave."""

    score: str
    """A track, or `gwas`."""
    people: float
    agent: float
    interval: tuple[float, float] | None
    """Of the people's score less the agent's."""
    answers: int
    families: int
    forecasters: int


def compare_people(pairs: Sequence[tuple[ScoredItem, float]], protocol: Protocol) -> list[PeopleAndAgent]:
    """From each person's item with the agent's utility on the same task. Forecasters are resampled, as families are."""
    if not pairs:
        return []
    numbers = {name: number for number, name in enumerate(sorted({item.forecaster for item, _ in pairs}))}
    people = [item._replace(repeat=numbers[item.forecaster]) for item, _ in pairs]
    agent = (item._replace(utility=utility) for item, (_, utility) in zip(people, pairs, strict=True))
    sums, rows = Resampled([Sample(people), Sample(agent)], protocol).sums, []
    for name, (human, own) in sums.scores(
        protocol.weights, rules=protocol.scoring, same_repeats=True
    ).items():
        answers = [item for item in people if name in (item.track, "gwas")]
        forecasters = len({item.forecaster for item in answers})
        lead = Draws(human - own, min(sums.families_behind(name, own_only=True), forecasters))
        if lead.value is not None:
            counts = len(answers), len({item.family for item in answers}), forecasters
            rows.append(PeopleAndAgent(name, float(human[0]), float(own[0]), lead.interval, *counts))
    return rows


def ranks(scores: Sequence[Draws], *, monotone: bool = True) -> list[int]:
    """One more than the number of scores that are better beyond doubt, so those that cannot be told apart tie.

    A low score with a wide interval is beaten by few. With `monotone` it still ranks no better than a higher one.
    """
    pairs = list(combinations(range(len(scores)), 2))
    tests = [scores[a].less(scores[b]) for a, b in pairs]
    found = [1] * len(scores)
    for (a, b), test, p in zip(pairs, tests, bootstrap.holm([test.p_value for test in tests]), strict=True):
        if p is not None and p < SIGNIFICANCE and test.difference:
            found[b if test.difference > 0 else a] += 1
    if not monotone:
        return found
    values = [own.values[0] for own in scores]
    return [
        max(rank for rank, other in zip(found, values, strict=True) if other >= own - TIE) for own in values
    ]


def mean_of(values: Iterable[float], families: Iterable[object]) -> Draws:
    """The mean of a figure that is no score, such as a gain, resampled by family in the same way."""
    sums = FamilySums.of(
        (0, family, 0, "", "", value, 1.0) for value, family in zip(values, families, strict=True)
    )
    return Draws(sums.scores({})[""][0], sums.families_counted()[0])


def places(scores: Values) -> Values:
    """From 1, along the first axis. Ties share the better place."""
    return np.asarray(1 + (scores[None, :] > scores[:, None] + TIE).sum(axis=1))


class WeightSensitivity:
    """Participants' places by GWAS under the protocol's weights (`usual`), and under weights drawn about them."""

    def __init__(self, tracks: Mapping[str, Values], protocol: Protocol) -> None:
        """`tracks` has each participant's score on each of the five tracks."""

        def places_under(weights: Mapping[Track, float]) -> Values:
            return places(bootstrap.overall(tracks, weights, protocol.scoring.gwas_clip))

        usual = np.array([protocol.weights[track] for track in TRACKS])
        drawn = np.random.default_rng(0).dirichlet(
            usual / usual.sum() * WEIGHT_CONCENTRATION + 1e-3, WEIGHT_DRAWS
        )
        self.usual = places_under(protocol.weights)
        self.drawn = np.array([places_under(dict(zip(TRACKS, weights, strict=True))) for weights in drawn])
        """Shaped (draw, participant)."""

    @property
    def leader_stays(self) -> float:
        """The share of draws in which a leader still leads."""
        return float((self.drawn[:, self.usual == 1] == 1).any(axis=1).mean())

    @property
    def pairs_reversed(self) -> float:
        """The share of ordered pairs that a draw reverses, on average."""
        ahead = self.usual[:, None] < self.usual[None, :]
        reversed_pairs = (self.drawn[:, :, None] > self.drawn[:, None, :])[:, ahead]
        return float(reversed_pairs.mean()) if ahead.any() else 0.0
