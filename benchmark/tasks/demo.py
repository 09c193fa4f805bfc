from benchmark.evidence.services import find_cubes
from benchmark.tasks.families import event_family
from benchmark.tasks.models import Split
from benchmark.tasks.protocols import current_protocol
from wrb_web.accounts.models import User

ORDER = 20


def seed(admin: User) -> None:
    """The demo is for everybody to look at, so none of it may be drawn into the test split."""
    for cube in find_cubes(["demo"]):
        event_family(cube, current_protocol().rules, Split.DEV)
