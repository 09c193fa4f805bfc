"""A version's items as rows, so that a page reads only those that it shows. The blob stays the record."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from benchmark.contracts.base import canonical_json
from benchmark.ranking.published import Board, PublishedItem
from wrb_web.bulk import copy_rows
from wrb_web.leaderboard.item_file import stored_items
from wrb_web.leaderboard.models import ListedItem, Release, Version

_SHOWN = (
    "entry",
    "episode",
    "track",
    "contract",
    "outcome",
    "violations",
    "utility",
    "floor",
    "oracle",
    "costs",
    "hidden",
    "head",
    "board",
)


def list_items(version: Version, boards: list[Board], items: Iterable[PublishedItem]) -> None:
    places = {
        (canonical_json(board["axes"]), row["entry"]): {"board": board_number, "row": row_number}
        for board_number, board in enumerate(boards, 1)
        for row_number, row in enumerate(board["rows"], 1)
    }
    rows = (
        ListedItem(
            version_id=version.pk,
            **places.get((canonical_json(item["board"]), item["entry"]), {"board": 0, "row": 0}),
            number=number,
            track=item["track"],
            episode=item["episode"],
            item={key: value for key, value in item.items() if key in _SHOWN},
        )
        for number, item in enumerate(items)
    )
    copy_rows(ListedItem, rows)


def listed_items(version: Version) -> QuerySet[ListedItem]:
    """A version that was published before there were rows gets them now."""
    if not version.listed.order_by("board", "row", "number")[:1].values_list("number"):
        with transaction.atomic():
            Release.objects.select_for_update().get(version=version)
            if not version.listed.exists():
                list_items(version, version.document["boards"], stored_items(version)[1])
    return version.listed.order_by("number")
