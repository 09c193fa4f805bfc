from wrb_web.accounts.models import User
from wrb_web.jobs.services import enqueue

ORDER = 60


def seed(admin: User) -> None:
    enqueue("gold.demo", owner=admin, title="Open the demo's campaigns", queue="bulk")
