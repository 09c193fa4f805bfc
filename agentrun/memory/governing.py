"""An expert's say over a Human-Governed memory. An Autonomous one is sealed."""

from django.db import transaction

from agentrun.memory.models import Bank, Intervention, Item
from benchmark.contracts.errors import Refusal
from wrb_web.accounts.models import User

ACTIONS = ("approve", "quarantine", "roll_back")


@transaction.atomic
def intervene(bank: Bank, expert: User, action: str, number: int, reason: str, minutes: float) -> None:
    """`number` is an item's; for a rollback, the version to go back to."""
    bank = Bank.objects.select_for_update().get(pk=bank.pk)
    if bank.run.memory != "governed":
        raise Refusal("this run is Autonomous: its memory is sealed, and nobody may step in")
    if action == "roll_back" and number <= bank.version:
        bank.items.filter(number__gt=number).update(state=Item.State.ROLLED_BACK)
    elif not (item := bank.items.filter(number=number).exclude(state=Item.State.ROLLED_BACK).first()):
        raise Refusal(f"there is no item {number} to act on; this memory is at version {bank.version}")
    elif action == "approve":
        bank.items.filter(pk=item.pk).update(state=Item.State.ACTIVE)
    else:
        # Its descendants have it mixed into their sums.
        tainted = {item.pk}
        for child, parent in (
            bank.items.filter(key=item.key, number__gt=number).order_by("number").values_list("pk", "parent")
        ):
            tainted |= {child} if parent in tainted else set()
        bank.items.filter(pk__in=tainted, state=Item.State.ACTIVE).update(state=Item.State.QUARANTINED)
    record = {"action": action, "number": number, "reason": reason, "minutes": minutes}
    Intervention.objects.create(bank=bank, expert=expert, at_version=bank.version, **record)
