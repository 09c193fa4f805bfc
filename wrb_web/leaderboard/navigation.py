from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [
    Link("Leaderboard", "leaderboard:latest", order=20, public=True, landing=[Role.ADMIN]),
    Link("Submissions", "leaderboard:systems", [Role.RESEARCHER], order=70),
    Link("Manage", "leaderboard:task-sets", [Role.ADMIN], order=85),
]
