"""The four gates, and the value of an expert's minute, from the experiments that have finished."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args
from uuid import UUID

from benchmark.ranking.bootstrap import RELIABLE_FAMILIES
from wrb_web.accounts.models import User
from wrb_web.experiments.findings import Check, Minute, Panel, Place
from wrb_web.experiments.models import Experiment
from wrb_web.experiments.plan import Data

Status = Literal["passed", "failed", "not testable"]
GATES = {
    1: (
        "Active policy",
        "E2",
        "The controller beats fixed SOP, free ReAct, all sources, value without health, static fusion "
        "and, on a suite, the best script on utility, critical errors and cost-quality together.",
    ),
    2: (
        "Generalisation",
        "E7",
        "No clear loss on clean cases, and gains on unseen compound faults, a held-out regime, a transfer "
        "hazard, and another region or a future stream.",
    ),
    3: (
        "Memory",
        "E6",
        "Autonomous beats Frozen on future net utility, with no more critical, stale or negative-transfer failures.",
    ),
    4: (
        "Validity",
        "E1",
        "Scores agree with physical skill, decision value and expert ratings, and small changes of "
        "weights do not upset the ranking.",
    ),
}
PLACES: dict[Place, str] = dict(zip(get_args(Place), ("E5", "E6", "E5", "E6"), strict=True))
JUDGED: tuple[Data, ...] = ("real", "simulated")


@dataclass(frozen=True)
class Verdict:
    gate: int
    title: str
    data: Data
    status: Status
    missing: list[str]
    evidence: list[Check] = field(default_factory=list)
    split: str | None = None
    families: int | None = None
    reliable: bool = False
    experiment: UUID | None = None
    suite: str | None = None
    suite_digest: str | None = None
    assumed_availability: bool = False

    @property
    def panel(self) -> Data:
        return "assumed" if self.assumed_availability else self.data

    @property
    def tally(self) -> str:
        held, failed, untested = ([c.holds for c in self.evidence].count(one) for one in (True, False, None))
        return f"Checks: {held} held, {failed} failed, {untested} untested"


@dataclass(frozen=True)
class MinuteRow:
    place: Place
    design: str
    data: Data | None = None
    found: Minute | None = None
    split: str | None = None
    experiment: UUID | None = None
    missing: str = ""
    suite: str | None = None


def status_of(checks: Sequence[Check]) -> Status:
    """One check that fails is enough, even while others cannot be tested."""
    verdicts = {check.holds for check in checks}
    return "failed" if False in verdicts else "passed" if verdicts == {True} else "not testable"


class Evidence:
    """For each design and kind of data, the newest finished experiment. One on the test split comes first."""

    def __init__(self, user: User) -> None:
        finished = Experiment.objects.visible_to(user).filter(state=Experiment.State.FINISHED)
        used = finished.filter(design__in=[*(gate[1] for gate in GATES.values()), *PLACES.values()])
        self.ran: set[str] = set()
        self.panels: dict[tuple[str, Data], tuple[Experiment, Panel]] = {}
        ordered = used.select_related("registration").order_by("finished_at")
        for experiment in sorted(ordered, key=lambda experiment: experiment.plan.size.split == "test"):
            self.ran.add(experiment.design)
            for panel in experiment.findings.panels:
                # No file of a real suite records when it arrived. It decides a gate all the same, and says so.
                data = "real" if experiment.plan.suite and panel.data == "assumed" else panel.data
                self.panels[experiment.design, data] = experiment, panel

    def gates(self) -> list[Verdict]:
        return [self._judge(gate, data) for gate in GATES for data in JUDGED]

    def _judge(self, gate: int, data: Data) -> Verdict:
        title, design, _ = GATES[gate]
        if (design, data) not in self.panels:
            command = f"wrb experiment {design} --suite {'real-1' if data == 'real' else 'sim-1'}"
            return Verdict(gate, title, data, "not testable", [f"a finished `{command}`"])
        experiment, panel = self.panels[design, data]
        suite = experiment.plan.suite
        checks = [check for check in panel.only(Check) if check.gate == gate]
        missing = list(dict.fromkeys(check.evidence for check in checks if check.holds is None))
        return Verdict(
            gate,
            title,
            data,
            status_of(checks),
            missing if checks else [f"tasks on which {design} can test it"],
            checks,
            experiment.plan.size.split,
            panel.families,
            panel.families >= RELIABLE_FAMILIES,
            experiment.pk,
            suite.name if suite else None,
            suite.digest if suite else None,
            panel.data == "assumed",
        )

    def minutes(self) -> Iterator[MinuteRow]:
        for place, design in PLACES.items():
            rows = [
                MinuteRow(
                    place,
                    design,
                    panel.data,
                    minute,
                    plan.size.split,
                    experiment.pk,
                    suite=plan.suite.name if plan.suite else None,
                )
                for _, (experiment, panel) in sorted(self.panels.items(), key=lambda pair: pair[0])
                for plan in [experiment.plan]
                for minute in panel.only(Minute)
                if minute.place == place
            ]
            lack = (
                f"a measurement: see the report of {design}"
                if design in self.ran
                else f"a finished `wrb experiment {design}`"
            )
            yield from rows or [MinuteRow(place, design, missing=lack)]
