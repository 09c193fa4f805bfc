"""Which tools a task is offered under protocol 2. The others still answer, but nobody pays to read about them."""

from collections.abc import Sequence

from benchmark.contracts.task import Task

_ALWAYS = "submit abstain escalate ask_verifier report_tokens"
_EVIDENCE = "list_sources fetch check_quality correct report_health"
_FORECASTING = f"{_EVIDENCE} cross_check read_rows draw_map ask_expert retrieve_workflow note_deviation"
_BY_TRACK = {
    "T0": f"{_EVIDENCE} read_rows draw_map statistics convert_units convert_time combine evaluate run_operator",
    "T1": f"{_FORECASTING} adjust_to_gauges fill_gaps blend_nowcasts",
    "T2": f"{_FORECASTING} statistics blend past_verification correct_bias calibrate add_usual_spread "
    "adjust_distribution upload_distribution",
    "T3": f"{_EVIDENCE} exposure cost_loss upload_decision_cards ask_expert note_belief",
    "T4": "convert_time",
}
_GRIDS = "run_nowcast upload_polygons upload_grid"
_BY_CONTRACT = {
    "storm-tracks": f"{_GRIDS} track_storms",
    "warning-candidates": "nowcast_threats upload_threat_probabilities",
    "gauge-rain": "estimate_from_gauges adjust_distribution upload_distribution",
    "hazard-outlook": "smooth threat_probabilities upload_threat_probabilities",
    "grid-distribution": "smooth",
    "station-precipitation": "smooth",
    "scenarios": "make_scenarios",
}
_MEMORY = "read_memory recall_sources propose_memory"


def tools_for(tasks: Sequence[Task], position: int, *, has_memory: bool) -> list[str]:
    task = tasks[position]
    groups = [_ALWAYS, _BY_TRACK[task.track], _BY_CONTRACT.get(task.contract, _GRIDS * (task.track == "T1"))]
    if has_memory:
        groups.append(_MEMORY)
    if position + 1 < len(tasks):
        groups.append("write_claim")
        if "threats" in task.params:
            groups.append("claim_actions" if task.track == "T3" else "claim_threats")
    return sorted(" ".join(groups).split())
