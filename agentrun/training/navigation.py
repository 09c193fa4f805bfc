from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Agents", "training:agents", [Role.RESEARCHER], order=35)]
