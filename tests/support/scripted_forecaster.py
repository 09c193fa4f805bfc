"""What a stand-in says in a T1 episode, worked out from the OpenAI-format request alone."""

import json


def _so_far(body):
    """The task's parameters, and the results of the calls."""
    brief = next(message["content"] for message in body["messages"] if message["role"] == "user")
    results = [json.loads(message["content"]) for message in body["messages"] if message["role"] == "tool"]
    return json.loads(brief)["task"]["params"], [result.get("artifact") for result in results]


def _radar(asked):
    return "fetch", {"source": asked["source"], "variable": asked["source_variable"], "hours": 0.52}


def in_three_turns(body):
    if not any("run_nowcast" in json.dumps(tool) for tool in body.get("tools", ())):
        return "Ready."
    match _so_far(body):
        case asked, []:
            return _radar(asked)
        case _, [radar]:
            return "run_nowcast", {"method": "persistence", "radar": radar}
        case _, made:
            return "submit", {"answer": {"forecast": made[-1]}}


def in_ten_turns(body):
    if "tools" not in body:
        return "Ready."
    asked, made = _so_far(body)
    turn, made = len(made), made + [None] * 10
    return [
        ("list_sources", {}),
        ("retrieve_workflow", {}),
        _radar(asked),
        ("check_quality", {"evidence": made[2]}),
        ("report_health", {"source": asked["source"], "status": "healthy"}),
        ("run_nowcast", {"method": "probabilistic", "radar": made[2]}),
        ("run_nowcast", {"method": "extrapolation", "radar": made[2]}),
        ("blend_nowcasts", {"weights": {made[5]: 3, made[6]: 1}}),
        ("ask_verifier", {"answer": {"forecast": made[7]}}),
        ("submit", {"answer": {"forecast": made[7]}}),
    ][turn]
