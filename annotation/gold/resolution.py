"""From an item's sealed seats to its state, its further seats and its tier D label."""

from typing import Any
from uuid import UUID

from annotation.gold.holding import held_seats, vacate
from annotation.gold.models import ARBITRATION, RETIRED, Item, Pass, Seat
from annotation.gold.rubric import CANNOT_JUDGE, Answers
from benchmark.labels.models import Label, Tier
from benchmark.labels.services import add_label, is_retraction

State = Item.State


def resolve(item_id: UUID) -> None:
    """Safe to repeat. Call it in the transaction that changed a seat."""
    items = Item.objects.select_for_update(no_key=True, of=["self"]).select_related(
        "campaign__rubric_version"
    )
    item = items.get(pk=item_id)
    reopened = _reopen_withdrawn_seats(item)
    standing = item.seats.filter(number__lt=RETIRED).select_related("rater").prefetch_related("amendments")
    seats = {seat.number: seat for seat in standing}
    state, gold, lineage = _decide(item, seats)
    item.state, item.gold = state, gold
    item.save(update_fields=["state", "gold"])
    last = max(seats)
    if state == State.OPEN:
        item.seats.filter(rater=None).update(pressing=True)
        if not reopened:
            return
    if state == State.DISPUTED and ARBITRATION not in seats:
        Seat.objects.create(campaign=item.campaign, item=item, number=ARBITRATION)
    elif state not in (State.DISPUTED, State.OPEN) and last < item.raters and seats[last].sealed_at:
        # Only now, so that the overlap never uses up the people who could arbitrate.
        Seat.objects.create(campaign=item.campaign, item=item, number=last + 1, pressing=True)
    _write_label(item, lineage, retracted_as=State.WITHDRAWN if reopened else state)


def _reopen_withdrawn_seats(item: Item) -> bool:
    """Offers each again. The other raters' labels stay, and so does an arbitrator's."""
    withdrawn = list(item.seats.filter(number__lt=RETIRED, rater__labels_withdrawn=True))
    for seat in withdrawn:
        retired = item.seats.filter(number__gte=RETIRED).count()
        item.seats.filter(pk=seat.pk).update(number=RETIRED + retired)
        if not seat.arbitrates:  # That one comes back if the item is still in dispute.
            Seat.objects.create(campaign=item.campaign, item=item, number=seat.number, pressing=True)
    if any(seat.number in (1, 2) for seat in withdrawn):
        for seat in held_seats().filter(item=item, number=ARBITRATION):
            vacate(seat, Pass.Why.RETURNED)
    return bool(withdrawn)


def _decide(item: Item, seats: dict[int, Seat]) -> tuple[str, Answers | None, list[Seat]]:
    rubric, used = item.campaign.rubric, [seats[number] for number in (1, 2) if number in seats]
    if not all(seat.sealed_at for seat in used):
        return State.OPEN, None, []
    if rubric.audience or not item.campaign.blind:
        return State.RATED, None, []
    first, second = (seat.current for seat in used)
    if not rubric.disputed(first, second):
        state, gold = State.AGREED, rubric.consensus(first, second)
    elif not (third := seats.get(ARBITRATION)) or not third.sealed_at:
        return State.DISPUTED, None, []
    else:
        state, gold, used = State.ARBITRATED, third.current, [*used, third]
    return (State.UNDECIDABLE, None, []) if gold == CANNOT_JUDGE else (state, gold, used)


def _write_label(item: Item, lineage: list[Seat], retracted_as: str) -> None:
    """Labels are immutable, so a change is a higher version, and so is a retraction."""
    campaign, author = item.campaign, f"campaign {item.campaign.name}"
    labels = Label.objects.filter(subject_id=item.subject_id, tier=Tier.GOLD, author=author)
    last, people = labels.order_by("version").last(), [seat.rater for seat in lineage if seat.rater]
    value: Any
    if item.gold:
        value, simulated = (
            item.gold[campaign.rubric.main.key],
            campaign.simulated or any(r.simulated for r in people),
        )
        provenance = {
            "raters": [rater.pseudonym for rater in people],
            "method": item.state,
            "item": str(item.pk),
            "rubric_version": campaign.rubric_version.version,
            "seats": [{"seat": seat.number, "amendments": len(seat.amendments.all())} for seat in lineage],
            "imported": any(rater.imported for rater in people),
        }
    elif last and not is_retraction(last):
        value, simulated, provenance = {"retracted": retracted_as}, last.simulated, last.provenance
    else:
        return
    if not last or (last.value, last.provenance) != (value, provenance):
        add_label(
            item.subject_kind,
            item.subject_id,
            campaign.rubric.name,
            value,
            tier=Tier.GOLD,
            author=author,
            version=last.version + 1 if last else 1,
            provenance=provenance,
            simulated=simulated,
        )
