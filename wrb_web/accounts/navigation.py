from wrb_web.accounts.links import Link
from wrb_web.accounts.models import Role

LINKS = [Link("People", "accounts:people", [Role.ADMIN], 90)]
