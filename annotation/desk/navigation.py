from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [
    Link("Desk", "desk:home", [Role.FORECASTER], order=45, landing=[Role.FORECASTER]),
    Link("Studies", "desk:studies", [Role.ADMIN], order=75),
]
