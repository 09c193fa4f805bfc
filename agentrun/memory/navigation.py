from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("Memory", "memory:banks", [Role.RESEARCHER, Role.EXPERT], order=78)]
