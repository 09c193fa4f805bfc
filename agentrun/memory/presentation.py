"""Items and policies in words."""

from calendar import month_name
from collections.abc import Sequence
from typing import Any

from agentrun.memory.charts import topic_of, unit_of
from agentrun.memory.models import Item, PolicyVersion
from agentrun.memory.policy import MemoryPolicy
from wrb_web.formatting import number

Json = dict[str, Any]
BASES = {
    "truth": "Verified by truth",
    "bought": "Past verification, bought",
    "ledger": "Proved in the ledger",
    "participant": "Proposed by the agent",
}


def describe(item: Item) -> Json:
    scope = item.scope
    about = topic_of(scope) if "variable" in scope else scope.get("contract") or f"{scope['check']} check"
    about = f"The gauge {scope['gauge']}" if "gauge" in scope else about
    about += f", {month_name[scope['month']]}s" if "month" in scope else ""
    sources = ", ".join(item.sources[:3]) + (
        f" and {len(item.sources) - 3} more" if len(item.sources) > 3 else ""
    )
    unit = unit_of(scope["variable"]) if "variable" in scope else ""
    return {
        "item": item,
        "about": about,
        "sources": f"Blend of {sources}" if "run_ages" in scope else sources,
        "version": ", ".join(filter(None, item.model_version.split(","))),
        "says": _of_gauge(item.content, unit) if "gauge" in scope else _says(item.content, unit),
        "unit": unit,
        "basis": BASES.get(item.basis, item.basis),
    }


def _of_gauge(content: Json, unit: str) -> str:
    return f"Error {number(content['rmse'], 2)} {unit}, over {number(content['days'], 1)} wet hours"


def _says(content: Json, unit: str) -> str:
    if "rmse" in content:
        bias, error, days = number(content["bias"], 2), number(content["rmse"], 2), number(content["days"], 1)
        return f"Bias {bias} {unit}, error {error} {unit}, over {days} days"
    if "gain" in content:
        score = number(content["gain"] / content["range"] if content["range"] > 0 else None, 2)
        return f"Score {score} over {number(content['cases'], 1)} cases"
    if "last" in content:
        return f"Failure {content['cases']}: {content['last']}"
    if "text" in content:
        return content["text"] + ("" if content["bias"] is None else f" (bias {content['bias']:g})")
    return str(content.get("summary", ""))


def side_by_side(first: Json, versions: Sequence[PolicyVersion]) -> Json:
    """A row for each setting and each check, with a column for each policy."""
    policies = [
        MemoryPolicy.model_validate(one).model_dump() for one in (first, *(v.policy for v in versions))
    ]
    settings = [
        {
            "name": name,
            "meaning": field.description,
            "values": [(policy[name], policy[name] != policies[0][name]) for policy in policies],
        }
        for name, field in MemoryPolicy.model_fields.items()
        if name != "format"
    ]
    names = dict.fromkeys(check["name"] for version in versions for check in version.checks)
    checks = [
        (name, [next((c for c in version.checks if c["name"] == name), None) for version in versions])
        for name in names
    ]
    return {"versions": versions, "settings": settings, "checks": checks}
