from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

_RATERS = [Role.EXPERT, Role.AUDIENCE_RATER]
LINKS = [
    Link("Queue", "gold:queue", _RATERS, order=15, landing=_RATERS),
    Link("Campaigns", "gold:campaigns", [Role.ADMIN], order=60),
]
