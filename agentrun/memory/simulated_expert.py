"""Stands in for an expert in experiments. What it does is marked as simulated, and its minutes are assumed."""

import random
from collections.abc import Sequence

from agentrun.memory.governing import act
from agentrun.memory.models import Bank, Item, PolicyVersion
from benchmark.contracts.base import derive_seed

ACCURACY = 0.8
MINUTES_AN_ITEM, MINUTES_A_POLICY = 2.0, 10.0
SMALLEST_GAIN = 0.002


def review(bank: Bank, written: Sequence[Item]) -> None:
    """The bank's option `simulated_expert` has `places` (items, policies) and the `false_days` of the stream."""
    brief = bank.options["simulated_expert"]
    for item in written if "items" in brief["places"] else ():
        if item.content.get("side") and "run_ages" in item.scope:
            day = item.content["verified"][:10]
            right = random.Random(derive_seed(bank.run.seed, day)).random() < ACCURACY
            false = (day in brief["false_days"]) == right
            action = "keep" if false == bool(item.conflict) else "quarantine" if false else "approve"
            reason = "The reports look false." if false else "The change looks real."
            act(bank, None, action, item.number, reason, MINUTES_AN_ITEM)
    for version in (
        bank.policies.filter(state=PolicyVersion.State.WAITING) if "policies" in brief["places"] else ()
    ):
        worth = (version.gain or 0) >= SMALLEST_GAIN
        reason = "The gain is worth a change." if worth else "The gain is too small."
        act(
            bank, None, "approve_policy" if worth else "withdraw_policy", version.pk, reason, MINUTES_A_POLICY
        )
