"""The demo's runs: a few that are there at once, and the reference agents on a part of sim-1."""

import tempfile
from pathlib import Path

from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings, start_run
from benchmark.tasks.building import Selection
from benchmark.tasks.models import TaskSet
from wrb_web.accounts.models import User
from wrb_web.jobs.groups import work_through
from wrb_web.jobs.services import Job, JobContext

ORDER = 30
RUNS = [
    (RunSettings(agent="fixed-sop"), 100),
    (RunSettings(agent="all-sources"), 100),
    (RunSettings(agent="fixed-sop", mode="chain", fault="wrong-unit"), 8),
    (RunSettings(agent="fixed-sop", mode="chain"), 8),
]
SUITE_EVENTS = 25
"""The first of sim-1's dev split. They give 45 or more tasks a track, enough to be ranked."""
SUITE_AGENTS = ("fixed-sop", "screened-sop", "cross-checked", "always-abstain", "oracle-health")
_TITLE = "Demo: a part of sim-1, dev"


def seed(admin: User) -> None:
    for settings, limit in RUNS:
        if not Run.objects.filter(
            owner=admin, **settings.model_dump(include={"agent", "mode", "fault"})
        ).exists():
            start_run(admin, settings, Selection(cubes=("demo",), limit=limit))


def part_of_suite(job: JobContext) -> TaskSet:
    from agentrun.runs.suites import stored_tasks
    from benchmark.suites.sim1 import Sim1, contents_of, events_of
    from benchmark.suites.suite import Build
    from benchmark.tasks.building import make_task_set

    if made := TaskSet.objects.filter(title=_TITLE).first():
        return made
    with tempfile.TemporaryDirectory(prefix="wrb-") as folder:
        build = Build(Path(folder), progress=job.progress)
        part = Sim1().suite(contents_of(events_of("dev")[:SUITE_EVENTS], build))
        tasks = stored_tasks(part, part.tasks, job.progress)
    return make_task_set(tasks, _TITLE, {}, about={"suite": part.name, "public_truth": True})


def play_part_of_suite(job: JobContext) -> list[Run]:
    """Plays them in this job where no other worker does, and returns the finished runs."""
    assert job.owner
    tasks = part_of_suite(job)
    own = Run.objects.filter(owner=job.owner, task_set=tasks, agent__in=SUITE_AGENTS)
    for agent in SUITE_AGENTS:
        if not own.filter(agent=agent).exists():
            start_run(job.owner, RunSettings(agent=agent), tasks)
    work_through(Job.objects.filter(runs__in=own), lambda: job.progress(0, 0, "Playing the demo's agents"))
    return list(own.filter(state=Run.State.FINISHED))
