from typing import Any

from wrb_web.cli import WrbCommand


class Command(WrbCommand):
    help = "List the agents that a run can name, and what each still needs."

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.training.catalogue import list_agents

        return {"agents": list_agents()}

    def describe(self, document: dict[str, Any]) -> str:
        return "\n".join(
            f"{agent['name']:<28}{agent['description']}"
            + "".join(f" Needs {lack}." for lack in agent["lacks"])
            for agent in document["agents"]
        )
