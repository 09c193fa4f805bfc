"""Pages of a list that is too long to count on every request. `site/pagination.html` shows them."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

Row = TypeVar("Row", bound=Model)


class UncountedPage(Generic[Row]):
    def __init__(self, rows: QuerySet[Row], size: int, request: HttpRequest) -> None:
        asked = request.GET.get("page", "")
        number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 10 else 1
        skipped = (number - 1) * size
        found = list(rows[skipped : skipped + size + 1])
        self.object_list = found[:size]
        self.start_index, self.end_index = skipped + 1, skipped + len(self.object_list)
        self.has_previous, self.has_next = number > 1, len(found) > size
        self.has_other_pages = self.has_previous or self.has_next
        self.previous_page_number, self.next_page_number = number - 1, number + 1

    def __iter__(self) -> Iterator[Row]:
        return iter(self.object_list)

    def __len__(self) -> int:
        return len(self.object_list)
