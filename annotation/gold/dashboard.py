"""A campaign's progress, minutes, drift and agreement."""

from collections import Counter, defaultdict
from statistics import fmean, median
from typing import Any

from annotation.gold.exchange import released_seats
from annotation.gold.models import ARBITRATION, Campaign, Item, Seat
from annotation.gold.rubric import Question

PERIODS = 4
TENTATIVE_ALPHA = 0.667
"""The least that Krippendorff (2004) would draw even tentative conclusions from."""


def _ratings(seats: list[Seat], question: Question) -> Any:
    import pandas as pd

    rows = [
        (
            str(seat.item_id),
            seat.rater.pseudonym,
            float(value),
            seat.item.stratum or "all",
            seat.rater.institution or "not given",
        )
        for seat in seats
        if seat.rater and (value := seat.current.get(question.key)) is not None
    ]
    return pd.DataFrame(rows, columns=["item", "rater", "value", "stratum", "institution"])


def _people(campaign: Campaign, ratings: Any, severity: dict[str, Any]) -> list[dict[str, Any]]:
    """Drift is how far a rater's departure from the others moved, from their first half to their second."""
    times = defaultdict(list)
    for name, seconds in campaign.seats.exclude(sealed_at=None).values_list("rater__pseudonym", "seconds"):
        times[name].append(seconds)
    shared = ratings[ratings.duplicated("item", keep=False)]
    items = shared.groupby("item")["value"]
    departures = shared["value"] - (items.transform("sum") - shared["value"]) / (items.transform("size") - 1)
    members = {member.rater.pseudonym: member for member in campaign.members.select_related("rater")}
    main, anchors, rows = campaign.rubric.main, campaign.rubric.anchors, []
    for name in sorted({*members, *times}):
        own, member = departures[shared["rater"] == name].tolist(), members.get(name)
        half, practice = len(own) // 2, member.practice or [] if member else []
        rows.append(
            {
                "name": name,
                "labels": len(times[name]),
                "minutes": member.seconds / 60 if member else None,
                "median_seconds": median(times[name]) if times[name] else None,
                "practice": sum(
                    not main.disputed(a, b.answer) for a, b in zip(practice, anchors, strict=False)
                )
                if practice
                else None,
                "severity": severity.get(name),
                "drift": fmean(own[half:]) - fmean(own[:half])
                if half >= 3 and main.level != "nominal"
                else None,
            }
        )
    return rows


def _next_steps(campaign: Campaign, states: Counter[str], alpha: float | None) -> list[str]:
    waiting, disputed = states[Item.State.OPEN], states[Item.State.DISPUTED]
    steps = {
        "The campaign is closed, so nobody is offered its items. Reopen it to go on.": not campaign.open
        and waiting + disputed,
        f"Items that still need a rater: {waiting:,}. Invite raters, or send out the blank sheet.": waiting,
        f"Items in dispute: {disputed:,}. A third expert settles them with Arbitrate in their queue.": disputed,
        "The raters agree too little to rely on. Read the disputed items, and sharpen the rubric's guidance "
        "before you label more.": alpha is not None and alpha < TENTATIVE_ALPHA,
        "Every item is settled. Export the labels, and close the campaign.": campaign.open
        and not waiting + disputed,
    }
    return [step for step, due in steps.items() if due]


def summary(campaign: Campaign) -> dict[str, Any]:
    """Agreement is that of the raters before arbitration. A review has none, since it is not independent."""
    from annotation.agreement.report import brief, report

    seats = (
        list(released_seats(campaign).exclude(number=ARBITRATION).order_by("sealed_at"))
        if campaign.blind
        else []
    )
    main, states = campaign.rubric.main, Counter(campaign.items.values_list("state", flat=True))
    agreement = [
        {"question": question, **report(ratings, question.level, question.choices)}
        for question in campaign.rubric.questions
        if question.level and len(ratings := _ratings(seats, question))
    ]
    for found in agreement:
        found["rows"] = list(zip(*found["confusion"].values(), strict=True)) if found["confusion"] else []
    ratings = _ratings(seats if main.level else [], main)
    order = ratings["item"].drop_duplicates(keep="last").tolist()
    parts = [order[len(order) * n // PERIODS : len(order) * (n + 1) // PERIODS] for n in range(PERIODS)]
    periods = [ratings[ratings["item"].isin(part)] for part in parts if len(order) >= 2 * PERIODS]
    people = _people(campaign, ratings, agreement[0]["severity"] if len(ratings) else {})
    paired = states.total() - states[Item.State.OPEN]
    return {
        "items": states.total(),
        "states": [(state.value, state.label, states[state]) for state in Item.State if states[state]],
        "settled": paired - states[Item.State.DISPUTED],
        "disagreement": 100 * campaign.seats.filter(number=ARBITRATION).count() / paired if paired else None,
        "next_steps": _next_steps(campaign, states, agreement[0]["alpha"] if agreement else None),
        "minutes": sum(person["minutes"] or 0 for person in people),
        "people": people,
        "agreement": agreement,
        "periods": [
            {"mean": part["value"].mean(), **brief(part, main.level or "nominal")} for part in periods
        ],
    }
