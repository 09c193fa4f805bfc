from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Jobs", "jobs:list", [Role.RESEARCHER], 80)]
