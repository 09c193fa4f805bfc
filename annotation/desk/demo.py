from wrb_web.accounts.models import User
from wrb_web.jobs.services import enqueue

ORDER = 25


def seed(admin: User) -> None:
    enqueue("desk.demo", owner=admin, title="Draw the demo's studies")
