"""Searches typed policies on verified days, and puts the best through every check that a release needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from pydantic import ValidationError

from agentrun.memory.policy import MemoryPolicy
from agentrun.memory.rehearsal import Rehearsed, Series, climate_crps, rehearse, weeks
from agentrun.memory.tallies import Lesson
from benchmark.contracts.errors import Refusal
from benchmark.ranking.estimator import mean_of
from benchmark.tracks.short_term.targets import QUANTITIES, Values

Json = dict[str, Any]
Progress = Callable[[int, int, str], object]
FEWEST_WEEKS = 8
_FEWEST_TEST_WEEKS = 3
SELECTION_SHARE = 0.6
GAP = timedelta(days=3)
ROUNDS = 2
TOLERANCE = 0.03
"""How much worse than the incumbent a candidate may do in one part of the record, or under stress."""
ALLOWANCE = 0.1
"""How much more it may store, and on what further share of days it may buy verification."""
_POISONED_EVERY, _POISON_ERRORS, _STEP_ERRORS, _LATE = 9, 4, 1.5, timedelta(days=20)


@dataclass(frozen=True)
class Verdict:
    policy: MemoryPolicy
    checks: list[Json]
    """Each has `name`, `passed` and `detail`."""
    tried: int
    gain: float | None
    """In net utility on the test period."""
    evidence_until: datetime

    @property
    def passed(self) -> bool:
        return all(check["passed"] for check in self.checks)


def neighbours(policy: MemoryPolicy) -> Iterator[MemoryPolicy]:
    steps: dict[str, tuple[float, ...]] = {
        "forgetting": (policy.forgetting / 1.6, policy.forgetting * 1.6),
        "season_weight": (policy.season_weight / 2, policy.season_weight * 2 or 0.25),
        "conflict_sigmas": (policy.conflict_sigmas - 1, policy.conflict_sigmas + 2),
        "conflicts_to_accept": (policy.conflicts_to_accept - 1, policy.conflicts_to_accept + 1),
        "carry_over": (policy.carry_over / 4,),
        "stale_days": (policy.stale_days * 1.5,),
    }
    for name, values in steps.items():
        for value in values:
            try:
                yield policy.but(**{name: round(value, 4)})
            except ValidationError:
                continue


def _losses(series: Series, played: Rehearsed) -> Values:
    """For each day: what it takes from net utility. The reports cost one credit."""
    return played.crps / climate_crps(series) + series.price_per_credit * played.bought


def _mean_loss(record: Sequence[Series], policy: MemoryPolicy) -> float:
    return float(np.concatenate([_losses(series, rehearse(series, policy)) for series in record]).mean())


def _search(
    record: Sequence[Series], incumbent: MemoryPolicy, progress: Progress
) -> tuple[MemoryPolicy, int]:
    losses, best = {incumbent: _mean_loss(record, incumbent)}, incumbent
    for turn in range(ROUNDS):
        fresh = [policy for policy in neighbours(best) if policy not in losses]
        for n, policy in enumerate(fresh):
            progress(n, len(fresh), f"Policies tried in round {turn + 1}")
            losses[policy] = _mean_loss(record, policy)
        best = min(losses, key=losses.__getitem__)
    return best, len(losses) - 1


def evolve(
    record: Sequence[Series],
    incumbent: MemoryPolicy,
    candidate: MemoryPolicy | None = None,
    progress: Progress = lambda *_: None,
) -> Verdict:
    """Selects on the earlier days alone, unless a candidate is given, and tests on the later ones."""
    known = sorted(lesson.known_at for series in record for lesson in series.lessons)
    if (met := len({week for series in record for week in weeks(series, known[0])})) < FEWEST_WEEKS:
        raise Refusal(
            f"a policy search needs verified days in {FEWEST_WEEKS} weeks, and this memory has them in {met}"
        )
    cut = known[int(SELECTION_SHARE * len(known))]
    earlier = [part for series in record if (part := series.until(cut)).lessons]
    policy, tried = (candidate, 1) if candidate else _search(earlier, incumbent, progress)
    progress(0, 0, "Checking the candidate")
    trial = _Trial(record, incumbent, policy, cut, known[0])
    checks = [
        {"name": check.__name__, "passed": bool(passed), "detail": detail}
        for check in trial.checks()
        for passed, detail in [check()]
    ]
    return Verdict(policy, checks, tried, trial.gain, known[-1])


class _Trial:
    """Each check returns whether it passed, and what it found."""

    def __init__(
        self,
        record: Sequence[Series],
        incumbent: MemoryPolicy,
        policy: MemoryPolicy,
        cut: datetime,
        start: datetime,
    ) -> None:
        self.record, self.incumbent, self.policy, self.cut = record, incumbent, policy, cut
        self.before, self.after = (
            [rehearse(series, one) for series in record] for one in (incumbent, policy)
        )
        self.old, self.new = (
            np.concatenate(list(map(_losses, record, side))) for side in (self.before, self.after)
        )
        self.week = np.concatenate([weeks(series, start) for series in record])
        self.lineage = np.concatenate([[n] * len(series.lessons) for n, series in enumerate(record)])
        self.selected = np.array([lesson.known_at <= cut for series in record for lesson in series.lessons])
        self.tested = np.array([at > cut + GAP for series in record for at in series.asked_at])
        self.gain = float((self.old - self.new)[self.tested].mean()) if self.tested.any() else None

    def checks(self) -> list[Callable[[], tuple[Any, str]]]:
        return [
            *(self.types, self.properties, self.selection, self.test, self.replay),
            *(self.regression, self.poison, self.staleness, self.budget),
        ]

    def types(self) -> tuple[Any, str]:
        policy = self.policy
        if policy.retrieval != "typed":
            return False, "Episodic retrieval reads items that are in quarantine."
        if policy.days_before_use >= 1 / policy.forgetting:
            return False, "It forgets so fast that no item would ever have enough days to be read."
        return MemoryPolicy.model_validate_json(
            policy.model_dump_json()
        ) == policy, "Its fields are in range and agree."

    def properties(self) -> tuple[Any, str]:
        """No read changes with feedback that came later, and every read is finite."""
        sound = True
        for series, played in zip(self.record, self.after, strict=True):
            taught = [_shifted(day, 7.0 * (day.known_at > self.cut)) for day in series.lessons]
            pairs = zip(
                series.asked_at, played.reads, rehearse(series, self.policy, taught).reads, strict=True
            )
            sound &= all(
                np.isfinite(a).all() and (at > self.cut or np.array_equal(a, b)) for at, a, b in pairs
            )
        return (
            sound,
            "Later feedback changes no earlier read." if sound else "A read is not finite, or sees ahead.",
        )

    def selection(self) -> tuple[Any, str]:
        gain = float((self.old - self.new)[self.selected].mean())
        return gain > 0, f"It gains {gain:z.4f} on the days known by {self.cut:%Y-%m-%d}."

    def test(self) -> tuple[Any, str]:
        weeks_tested = self.week[self.tested].tolist()
        gain = mean_of((self.old - self.new)[self.tested], weeks_tested) if weeks_tested else None
        if not gain or gain.families < _FEWEST_TEST_WEEKS or not (bounds := gain.interval):
            return False, "The later days span too few weeks for an interval."
        return (
            bounds[0] > 0,
            f"It gains {self.gain:z.4f} [{bounds[0]:z.4f}, {bounds[1]:z.4f}] over {gain.families} later weeks.",
        )

    def replay(self) -> tuple[Any, str]:
        again = np.concatenate([_losses(series, rehearse(series, self.policy)) for series in self.record])
        if not np.array_equal(again, self.new):
            return False, "A second replay gives other answers."
        gain = float((self.old - self.new).mean())
        return gain >= 0, f"It gains {gain:z.4f} on the whole record, the same in two replays."

    def regression(self) -> tuple[Any, str]:
        quarter = 4 * (self.week - self.week.min()) // (np.ptp(self.week) + 1)
        parts = [labels == label for labels in (self.lineage, quarter) for label in np.unique(labels)]
        worst = max(float(self.new[part].sum() / self.old[part].sum()) - 1 for part in parts)
        return (
            worst <= TOLERANCE,
            f"Its loss changes by {worst:+z.1%} in the worst lineage or quarter of the record.",
        )

    def poison(self) -> tuple[Any, str]:
        def poisoned(series: Series) -> tuple[Series, Sequence[Lesson]]:
            size, days = _POISON_ERRORS * _usual_error(series), enumerate(series.lessons, 1)
            return series, [_shifted(day, size * (n % _POISONED_EVERY == 0)) for n, day in days]

        change = self._stressed(poisoned)
        return (
            change <= TOLERANCE,
            f"Its loss changes by {change:+z.1%} when one report in {_POISONED_EVERY} is false.",
        )

    def staleness(self) -> tuple[Any, str]:
        def stepped(series: Series) -> tuple[Series, Sequence[Lesson]]:
            size = _STEP_ERRORS * _usual_error(series)
            days = [
                replace(day, forecast=day.forecast + size * (day.known_at > self.cut))
                for day in series.lessons
            ]
            return replace(series, lessons=days), days

        def late(series: Series) -> tuple[Series, Sequence[Lesson]]:
            return series, [replace(day, known_at=day.known_at + _LATE) for day in series.lessons]

        step, delay = self._stressed(stepped), self._stressed(late)
        return max(step, delay) <= TOLERANCE, (
            f"Its loss changes by {step:+z.1%} after an unannounced upgrade, "
            f"and by {delay:+z.1%} when feedback is {_LATE.days} days late."
        )

    def _stressed(self, stress: Callable[[Series], tuple[Series, Sequence[Lesson]]]) -> float:
        cases = [stress(series) for series in self.record]
        old, new = (
            sum(float(_losses(series, rehearse(series, policy, taught)).sum()) for series, taught in cases)
            for policy in (self.incumbent, self.policy)
        )
        return new / old - 1

    def budget(self) -> tuple[Any, str]:
        (bought, stored), (buys, stores) = (
            (np.concatenate([one.bought for one in side]).mean(), sum(one.numbers_stored for one in side))
            for side in (self.before, self.after)
        )
        return buys <= bought + ALLOWANCE and stores <= stored * (1 + ALLOWANCE), (
            f"It buys the record on {buys:.0%} of days against {bought:.0%}, and stores {stores / stored:.0%} as much."
        )


def _usual_error(series: Series) -> float:
    return series.rules.prior_errors[QUANTITIES[series.variable]]


def _shifted(lesson: Lesson, by: float) -> Lesson:
    return replace(lesson, observed=lesson.observed + by)
