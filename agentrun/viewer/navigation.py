from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Runs", "viewer:runs", [Role.RESEARCHER], order=30, landing=[Role.RESEARCHER])]
