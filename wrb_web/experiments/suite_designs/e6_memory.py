"""E6 on a suite: the consecutive days of its long records, in time order."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from agentrun.runs.suites import stored_tasks
from benchmark.contracts.task import Track
from benchmark.evidence.models import EventCube
from benchmark.tasks.models import Family, StoredTask
from benchmark.tasks.posed import PosedTask
from benchmark.tracks import registry
from benchmark.truth import open_cube
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import Study
from wrb_web.experiments.designs import e6_memory as e6
from wrb_web.experiments.designs.e6_memory.names import AUTONOMOUS, FROZEN, SCRIPTED, STREAM
from wrb_web.experiments.designs.e6_memory.streams import scripted_cube
from wrb_web.experiments.findings import Block, Estimate, Heading, NotRun, Summary, Table
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Condition, Data
from wrb_web.experiments.suite_tasks import data_of_suite, grouped, on_suite
from wrb_web.experiments.suite_weather import stream_of

_DAY = timedelta(days=1)
_LONG = 365 * _DAY
"""A station's record is a stream if the split has this much of it."""
_BLOCK_DAYS = {"T1": 7, "T2": 30, "simulated": 7}
_ALL = "all streams"


def tasks(materials: Materials, condition: Condition, data: Data) -> list[StoredTask]:
    if data != data_of_suite(materials):
        return []
    if data == "simulated":
        cube = scripted_cube(materials, materials.size.stream_days)
        return _stream(materials, cube, "T2", _times(materials, cube, "T2"), _BLOCK_DAYS[data])
    own = [p for p in materials.suite.tasks if p.split == materials.size.split and p.track in ("T1", "T2")]
    records = grouped(own, lambda posed: posed.cube_id) if condition.name == STREAM else ()
    return [task for record in records for task in _of_record(materials, record)]


def _times(materials: Materials, cube: EventCube, track: Track) -> list[datetime]:
    return registry.decision_times(open_cube(cube, cube.version), materials.protocol.rules, {track})


def _of_record(materials: Materials, posed: Sequence[PosedTask]) -> list[StoredTask]:
    """From the split's first task on the cube, and never past its last."""
    first, last = (end(one.decision_time for one in posed) for end in (min, max))
    of_gauges = posed[0].contract == "gauge-rain"
    if not of_gauges and last - first < _LONG:
        return []
    track: Track = "T1" if of_gauges else "T2"
    cube = stored_tasks(materials.suite, posed[:1], materials.job.progress)[0].cube
    last = min(last, first + materials.size.real_stream_days * _DAY)
    times = [time for time in _times(materials, cube, track) if first <= time <= last]
    # One decision a day at a station: a second would meet the same report.
    times = times if of_gauges else [day[0] for day in grouped(times, datetime.date)]
    return _stream(materials, cube, track, times, _BLOCK_DAYS[track])


def _stream(
    materials: Materials, cube: EventCube, track: Track, times: Sequence[datetime], days: int
) -> list[StoredTask]:
    def family(start: datetime) -> Family:
        name = f"{cube.family}/{days} days from {start:%Y-%m-%d}"
        return Family.objects.get_or_create(name=name, split=materials.size.split)[0]

    blocks = grouped(times, lambda time: (time - times[0]).days // days)
    return stream_of(materials, cube, track, [(family(block[0]), block) for block in blocks])


def analyse(study: Study) -> Iterator[Block]:
    if study.data == "simulated":
        yield NotRun(
            what="Memory on the suite's own events",
            missing="a continuous record, since no two of its events share a station. The simulator's station "
            "stream stands in, under the suite's protocol",
        )
    yield from e6.analyse(study)
    yield from _beyond_the_price(study)


def _beyond_the_price(study: Study) -> Iterator[Block]:
    pair = study.items[study.items["arm"].isin([AUTONOMOUS, FROZEN])]
    rows: list[list[Estimate | str]] = []
    for name, own in ((_ALL, pair), *m.groups(pair, "cube")):
        leads = [
            m.compare("", own, measure, AUTONOMOUS, by=None).rivals[0].lead
            for measure in (m.SCORE, m.COST, m.net_score(study.plan.credit_price))
        ]
        counts = (Estimate.of(own[column].nunique(), "count") for column in ("family", "task"))
        rows.append([name, *counts, *leads])
        if name == _ALL:
            clear = leads[0].interval and leads[0].interval[0] > 0
            yield Summary(
                text=f"Score itself, {AUTONOMOUS} less {FROZEN}: {leads[0]}. So it "
                f"{'gains' if clear else 'shows no clear gain of'} more than the price of the reports that it saves."
            )
    yield Heading(
        title="Beyond the price of the reports",
        text="A gain in net utility may be no more than the credits that a memory saves. A gain in score is more.",
    )
    yield Table(
        title=f"{AUTONOMOUS} less {FROZEN}",
        columns=["Stream", "Families", "Tasks", "Score", "Credits a task", "Net utility"],
        rows=rows,
        note="Frozen buys past verification, and the gauges' record. No fault is injected. A memory starts empty.",
    )


_STRESSED = ("episodic-memory", "poisoned-memory", "stale-memory")
DESIGN = on_suite(
    e6.DESIGN,
    arms=[
        arm.model_copy(update={"only": (SCRIPTED,)}) if arm.label() in _STRESSED else arm
        for arm in e6.DESIGN.arms
    ],
    conditions=[
        condition.model_copy(update={"tracks": ("T1", "T2")}) if condition.name == STREAM else condition
        for condition in e6.DESIGN.conditions
    ],
    tasks=tasks,
    divide=lambda materials, condition, tasks: grouped(tasks, lambda task: task.cube_id),
    analyse=analyse,
)
