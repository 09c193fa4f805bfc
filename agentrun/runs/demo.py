from agentrun.runs.models import Run
from agentrun.runs.services import RunSettings, start_run
from benchmark.tasks.building import Selection
from wrb_web.accounts.models import User

ORDER = 30


def seed(admin: User) -> None:
    for agent in ("fixed-sop", "extrapolation", "persistence"):
        if not Run.objects.filter(agent=agent, owner=admin).exists():
            start_run(admin, RunSettings(agent=agent), Selection(cubes=("demo",)))
