from wrb_web.accounts.models import User
from wrb_web.jobs.services import enqueue

ORDER = 90


def seed(admin: User) -> None:
    enqueue("leaderboard.demo", owner=admin, title="Publish the demo's leaderboard", queue="bulk")
