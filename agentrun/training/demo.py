from agentrun.training.models import Training
from wrb_web.accounts.models import User
from wrb_web.jobs.services import Job, enqueue

ORDER = 90


def seed(admin: User) -> None:
    if not Training.objects.exists() and not Job.objects.filter(kind="training.demo").exists():
        enqueue(
            "training.demo", owner=admin, title="Simulate events to train on", queue="bulk", admin_id=admin.pk
        )
