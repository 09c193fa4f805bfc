import logging
from collections.abc import Callable, Iterable
from typing import Any

from wrb_web.cli import WrbCommand
from wrb_web.discovery import app_modules

SHOWN_FAULTS = 20
log = logging.getLogger(__name__)


class Command(WrbCommand):
    help = "Check checksums, ledger chains and splits. Any fault gives exit status 1."

    def run(self, **options: Any) -> dict[str, Any]:
        checks = [self._check(check) for module in app_modules("audits") for check in module.CHECKS]
        faults = sum(len(check["faults"]) for check in checks)
        return {"ok": not faults, "faults": faults, "checks": checks}

    def _check(self, check: Callable[[], Iterable[str]]) -> dict[str, Any]:
        title = (check.__doc__ or check.__name__).strip().partition("\n")[0].rstrip(".")
        self.progress(f"Checking: {title}")
        faults: list[str] = []
        try:
            for fault in check():
                faults.append(str(fault))
        except Exception as error:  # Damaged data can break a check, and the others must still run.
            log.info("The check failed", exc_info=True)
            faults.append(f"The check could not finish: {type(error).__name__}: {error}")
        return {"name": f"{check.__module__}.{check.__name__}", "title": title, "faults": faults}

    def describe(self, document: dict[str, Any]) -> str:
        lines = []
        for check in document["checks"]:
            faults = check["faults"]
            lines.append(f"{'FAIL' if faults else 'ok':<6}{check['title']}")
            lines += [f"        {fault}" for fault in faults[:SHOWN_FAULTS]]
            if len(faults) > SHOWN_FAULTS:
                lines.append(f"        and {len(faults) - SHOWN_FAULTS} more, which --json lists")
        return "\n".join([*lines, f"Checks: {len(document['checks'])}. Faults: {document['faults']}."])

    def failed(self, document: dict[str, Any]) -> bool:
        return not document["ok"]
