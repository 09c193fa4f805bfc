"""Applies a selection's sample and hold-outs to stored cases."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from benchmark.contracts.base import iso
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.labels.rules.situation import TAGS
from benchmark.tasks.choosing import HoldOut, Traits, admits, challenge_weight
from benchmark.tasks.models import ProtocolVersion, Sample, StoredTask
from benchmark.tasks.selection import Selection
from benchmark.tasks.tagging import case_labels


def sample_of(selection: Selection, cubes: Sequence[EventCube]) -> Sample:
    if unknown := set(selection.tags) - set(TAGS):
        raise Refusal(f"--tag {min(unknown)!r} is none of {', '.join(TAGS)}")
    if selection.tags and selection.sample not in ("all", "diagnostic"):
        raise Refusal(f"--tag chooses by outcome, so it cannot go with --sample {selection.sample}")
    picked = [cube for cube in cubes if not cube.continuous]
    if selection.sample == "deployment" and (picked or selection.at):
        cause = f"{picked[0]} is not continuous" if picked else "--at picks one moment"
        raise Refusal(
            f"a Deployment Stream is chosen without regard to outcome, but {cause}. "
            "Use `wrb ingest --continuous` or `wrb simulate --stream-days`"
        )
    # No weight undoes the choice of a real storm for what it did.
    storms = selection.sample != "all" and any(not cube.simulated for cube in picked)
    return Sample.DIAGNOSTIC if selection.tags or storms else Sample(selection.sample)


def case_weight(
    cube: EventCube, time: datetime, thinning: float, selection: Selection, protocol: ProtocolVersion
) -> float | None:
    """None for a case that the sample leaves out. One in `thinning` of the cube's decision times was drawn."""
    if selection.sample in ("all", "deployment") and not selection.tags:
        return 1.0
    labels = case_labels(cube, time, protocol)
    if selection.sample == "challenge":
        weight = challenge_weight(labels["tags"], selection.seed, cube.name, iso(time))
        return weight and weight * thinning
    if selection.sample == "challenge-visible":
        return 1.0 if labels["threat"] != "none" else None
    return 1.0 if set(labels["tags"]) & (set(selection.tags) or set(TAGS) - {"ordinary"}) else None


def admitted_tasks(
    cube: EventCube, episodes: Iterable[list[StoredTask]], hold_outs: list[HoldOut], faults: Sequence[str]
) -> list[StoredTask]:
    kept = []
    for tasks in episodes:
        labels = case_labels(cube, tasks[0].decision_time, tasks[0].protocol)
        traits: Traits = {
            "regime": [labels["regime"]],
            "region": [labels["region"]],
            "model-version": labels["model_versions"],
            "fault": [*faults, *(fault["kind"] for fault in labels["natural_faults"])],
            "composition": [name for task in tasks for name in (task.track, task.contract, task.hazard)],
        }
        if admits(hold_outs, tasks[0].split, traits):
            kept += tasks
    return kept
