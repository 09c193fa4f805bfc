from typing import Any

from wrb_web.cli import WrbCommand
from wrb_web.site.seeding import seed_demo


class Command(WrbCommand):
    help = "Add whatever is missing of the simulated demo."

    def run(self, **options: Any) -> dict[str, Any]:
        return {"seeded": seed_demo(self.admin, self.progress)}

    def describe(self, document: dict[str, Any]) -> str:
        return "The demo is in place."
