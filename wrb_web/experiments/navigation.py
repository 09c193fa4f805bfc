from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Experiments", "experiments:list", [Role.RESEARCHER], order=33)]
