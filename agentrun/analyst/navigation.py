from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Analyst", "analyst:home", [Role.ANALYST, Role.RESEARCHER], order=50, landing=[Role.ANALYST])]
