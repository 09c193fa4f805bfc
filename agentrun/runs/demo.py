from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings, start_run
from benchmark.tasks.building import Selection
from wrb_web.accounts.models import User

ORDER = 30
RUNS = [
    *(
        (RunSettings(agent=name), 100)
        for name in ("persistence", "extrapolation", "all-sources", "fixed-sop")
    ),
    (RunSettings(agent="fixed-sop", mode="chain", fault="wrong-unit"), 8),
    (RunSettings(agent="fixed-sop", mode="chain"), 8),
]


def seed(admin: User) -> None:
    for settings, limit in RUNS:
        if not Run.objects.filter(
            owner=admin, **settings.model_dump(include={"agent", "mode", "fault"})
        ).exists():
            start_run(admin, settings, Selection(cubes=("demo",), limit=limit))
