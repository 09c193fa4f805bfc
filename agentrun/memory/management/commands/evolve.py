import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentrun.memory.policy import MemoryPolicy
from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand


def _read_policy(path: Path) -> MemoryPolicy:
    from agentrun.episode.toolbox import explain

    try:
        return MemoryPolicy.model_validate_json(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None
    except UnicodeError as error:
        raise Refusal(f"{path}: it cannot be read as UTF-8 text ({error})") from None
    except ValidationError as error:
        raise Refusal(f"{path}: {explain(error).removeprefix('arguments: ')}") from None


class Command(WrbCommand):
    help = "Search memory policies on the days that a run has verified, and release the best if it passes every check."
    _reported_at = 0.0

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", help="the id of a run with a memory, or the start of it")
        parser.add_argument(
            "--candidate", type=Path, help="check the policy in this JSON file instead of searching"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.memory.models import PolicyVersion
        from agentrun.memory.policies import start_search
        from agentrun.runs.services import find_run
        from wrb_web.jobs.services import result_of, wait_for

        candidate = _read_policy(options["candidate"]) if options["candidate"] else None
        run = find_run(options["run"])
        done = result_of(wait_for(start_search(self.admin, run, candidate), self._report))
        version = PolicyVersion.objects.get(pk=done["version"])
        return {
            "version": version.pk,
            "simulated": bool(run.task_set and run.task_set.simulated),
            "changes": {name: [old, new] for name, old, new in version.differences},
            **{
                name: getattr(version, name)
                for name in ("state", "policy", "checks", "tried", "gain", "evidence_until")
            },
        }

    def _report(self, done: int, total: int, text: str) -> None:
        if time.monotonic() - self._reported_at > 2:
            self._reported_at = time.monotonic()
            self.progress(f"{text}: {done} of {total}" if total else text)

    def describe(self, document: dict[str, Any]) -> str:
        changes = "; ".join(f"{name} from {old} to {new}" for name, (old, new) in document["changes"].items())
        state = {"waiting": "awaiting an expert's approval"}.get(document["state"], document["state"])
        data = " on SIMULATED data" if document["simulated"] else ""
        return "\n".join(
            [
                f"Policy {document['version']} is {state}, of {document['tried']} tried{data}.",
                f"Changes: {changes}" if changes else "None did better than the policy in force.",
                *(
                    f"  {'passed' if c['passed'] else 'FAILED'}  {c['name']:<11}{c['detail']}"
                    for c in document["checks"]
                ),
            ]
        )
