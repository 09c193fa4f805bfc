from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

BROWSING_ROLES = (Role.RESEARCHER, Role.EXPERT, Role.FORECASTER)

LINKS = [Link("Data", "evidence:cubes", BROWSING_ROLES, order=40)]
