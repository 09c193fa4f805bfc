"""Tasks and twins on one simulated storm."""

from functools import cache

from agentrun.agents.registry import AgentOptions, find_agent
from agentrun.episode.conduct import conduct
from agentrun.episode.engine import Episode
from benchmark.contracts.protocol import Protocol
from benchmark.faults import catalogue, inject
from benchmark.tracks.registry import decision_times
from tests.support.cubes import case_of, pose, setting_at
from tests.support.simulated import simulated_event

FAMILIES = {kind["name"]: kind["family"] for kind in catalogue()}
CONTRACTS = ("point-rain", "station-temperature", "station-precipitation")
SINGLE = [name for name, family in FAMILIES.items() if family not in ("compound", "terms")]


def storm(step=3):
    return _storm(step)


@cache
def _storm(step):
    cube = simulated_event()
    return setting_at(cube, decision_times(cube, Protocol(), {"T1"})[step])


@cache
def tasks(contract, step=3):
    return pose(storm(step), contract)[:1]


def twin(contract, fault, step=3, **options):
    return inject(storm(step).snapshot, tasks(contract, step), fault, **options)


def fitting(fault, **options):
    """The first contract that the fault applies to, and its twin."""
    for contract in CONTRACTS[1:] if "station" in fault else CONTRACTS:
        if (made := twin(contract, fault, **options)).manifest["applied"]:
            return contract, made
    raise AssertionError(f"{fault} applies to nothing")


def episode_on(made, contract, step=3, seed=0):
    return Episode(
        case_of(storm(step), tasks(contract, step), snapshot=made.snapshot, budget="high", seed=seed)
    )


def played(agent, made, posed, setting=None, **options):
    answer = find_agent(agent).make(AgentOptions()) if isinstance(agent, str) else agent
    return conduct(
        case_of(setting or storm(), posed, snapshot=made.snapshot, terms=made.terms, **options), answer
    )


def fetch_hit(episode, made):
    """Fetches the series that the fault hit, as a play would."""
    series = {name: made.manifest[name] for name in ("source", "variable")}
    return episode.call("fetch", **series, hours=0.52 if series["source"] == "radar" else 0)


def violations(episode):
    return {finding.violation for closure in episode.closures for finding in closure.findings} - {None}
