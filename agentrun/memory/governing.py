"""An expert's say over a Human-Governed memory. An Autonomous one is sealed."""

from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import Q

from agentrun.memory import policies
from agentrun.memory.models import Bank, Intervention, Item, PolicyVersion
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import User

ACTIONS = {
    "approve": "Approved item",
    "quarantine": "Quarantined item",
    "roll_back": "Rolled back to version",
    "approve_policy": "Approved policy",
    "withdraw_policy": "Withdrew policy",
    "keep": "Reviewed and left item",
}
States = dict[int, str]
"""Of items, by number."""


@transaction.atomic
def intervene(bank: Bank, expert: User, action: str, number: int, reason: str, minutes: float) -> None:
    """`number` is an item's or a policy's; for a rollback, the version to go back to."""
    bank = Bank.objects.select_for_update().get(pk=bank.pk)
    if not bank.governed:
        raise Refusal("this run is Autonomous: its memory is sealed, and nobody may step in")
    act(bank, expert, action, number, reason, minutes)
    bank.save(update_fields=["version", "changes"])


def act(bank: Bank, expert: User | None, action: str, number: int, reason: str, minutes: float) -> None:
    """The caller holds the bank's lock, and saves it."""
    undo: dict[str, Any] = {"changes": bank.changes}
    if action == "roll_back":
        undo["items"] = _set_states(bank, _roll_back(bank, number))
        undo["withdrawn"] = _roll_back_revisions(bank, number)
        undo["policies"] = _roll_back_policies(bank, number)
    elif action.endswith("_policy"):
        undo["policies"] = _judge_policy(bank, number, approved=action == "approve_policy")
    else:
        undo["items"] = _set_states(bank, _judge_item(bank, number, action))
    bank.version += 1
    record = {"action": action, "number": number, "reason": reason, "minutes": minutes, "undo": undo}
    Intervention.objects.create(bank=bank, expert=expert, at_version=bank.version, **record)


def _set_states(bank: Bank, wanted: States) -> dict[str, list[int]]:
    """Returns the items that changed, by the state that they had."""
    before, after = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for number, state in bank.items.filter(number__gte=min(wanted, default=0)).values_list("number", "state"):
        if wanted.get(number, state) != state:
            before[state].append(number)
            after[wanted[number]].append(number)
    for state, numbers in after.items():
        bank.items.filter(number__in=numbers).update(state=state)
    return dict(before)


def _judge_item(bank: Bank, number: int, action: str) -> States:
    if not (item := bank.items.filter(number=number).exclude(state=Item.State.ROLLED_BACK).first()):
        raise Refusal(f"there is no item {number} to act on; this memory is at version {bank.version}")
    if action != "quarantine":
        return {number: Item.State.ACTIVE if action == "approve" else item.state}
    # Its descendants have it mixed into their sums.
    tainted, numbers = {item.pk}, {number}
    later = bank.items.filter(type=item.type, number__gt=number).exclude(state=Item.State.ROLLED_BACK)
    for child, parent, place, summed in later.order_by("number").values_list(
        "pk", "parent", "number", "content__of"
    ):
        if parent in tainted or summed in numbers:
            tainted.add(child)
            numbers.add(place)
    return dict.fromkeys(numbers, Item.State.QUARANTINED)


def _roll_back(bank: Bank, version: int) -> States:
    """Undoes what experts did since, earlier rollbacks included, and withdraws every later item and policy."""
    if version > bank.version:
        raise Refusal(f"there is no version {version}; this memory is at version {bank.version}")
    wanted: States = {}
    for later in bank.interventions.filter(at_version__gt=version).order_by("-pk"):
        wanted |= {
            number: state for state, numbers in later.undo.get("items", {}).items() for number in numbers
        }
        bank.changes = later.undo.get("changes", bank.changes)
    bank.changes = [change for change in bank.changes if change["version"] <= version]
    newer = bank.items.filter(number__gt=version).values_list("number", flat=True)
    return wanted | dict.fromkeys(newer, Item.State.ROLLED_BACK)


def _replaced_since(bank: Bank, version: int, part: str) -> dict[str, Any]:
    """What the interventions after that version replaced in this part of their `undo`. The earliest wins."""
    replaced: dict[str, Any] = {}
    for later in bank.interventions.filter(at_version__gt=version).order_by("-pk"):
        replaced |= later.undo.get(part, {})
    return replaced


def _roll_back_revisions(bank: Bank, version: int) -> dict[str, Any]:
    """Items are withdrawn for a revised report just as at that version. Returns the marks that it replaced."""
    wanted = _replaced_since(bank, version, "withdrawn")
    touched = bank.items.filter(Q(number__in=wanted) | Q(withdrawn_in__gt=version))
    items, before = list(touched.only("bank", "number", "withdrawn_at", "withdrawn_in")), {}
    for item in items:
        before[str(item.number)] = item.withdrawn_at and item.withdrawn_at.isoformat(), item.withdrawn_in
        at, since = wanted.get(str(item.number), (None, None))
        item.withdrawn_at, item.withdrawn_in = (at, since) if since and since <= version else (None, None)
    Item.objects.bulk_update(items, ["withdrawn_at", "withdrawn_in"], batch_size=500)
    return before


def _roll_back_policies(bank: Bank, version: int) -> dict[str, str]:
    """A release reaches later runs by its state alone. Returns the states that it replaced."""
    wanted = _replaced_since(bank, version, "policies")
    before = {str(policy.pk): policy.state for policy in bank.policies.filter(pk__in=wanted)}
    for number, state in wanted.items():
        bank.policies.filter(pk=number).update(state=state)
    return before


def _judge_policy(bank: Bank, number: int, *, approved: bool) -> dict[str, str]:
    """Returns the state that it had, by its number."""
    if not (version := bank.policies.filter(pk=number).first()):
        raise Refusal(f"this memory has no policy {number}")
    if version.state == PolicyVersion.State.REJECTED:
        raise Refusal(f"policy {number} failed a check, and no approval can release it")
    before = {str(number): version.state}
    version.state = PolicyVersion.State.RELEASED if approved else PolicyVersion.State.WITHDRAWN
    version.save(update_fields=["state"])
    bank.changes = [change for change in bank.changes if change["id"] != number]
    if approved and version.within_run:
        policies.put_in_force(bank, version)
    return before
