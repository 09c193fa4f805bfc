"""The agents, with what each still lacks here."""

from typing import Any

from agentrun.agents.registry import agent_names, find_agent
from agentrun.llm import configured
from agentrun.runs.equipment import ORACLES
from agentrun.training.services import newest_training


def list_agents() -> list[dict[str, Any]]:
    lacking = {
        "fit": "" if newest_training() else "wrb train under protocol 1",
        "model": "" if configured() else "a language model",
    }
    return [
        {
            "name": spec.name,
            "description": spec.description,
            "lacks": [lacking[need] for need in spec.needs if lacking.get(need)],
            "ranked": ORACLES.isdisjoint(spec.needs),
        }
        for spec in map(find_agent, agent_names())
    ]
