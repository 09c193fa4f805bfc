"""Evidence in a participant's hands: some objects of one series, as fetched or as corrected since."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, cast

from benchmark.contracts.base import canonical_json, digest, iso
from benchmark.contracts.objects import Payload, SourceKind, SourceObject
from benchmark.contracts.products import Product
from benchmark.contracts.snapshot import Holdings

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


@dataclass(frozen=True)
class Piece:
    """One object, loaded when first needed."""

    header: SourceObject
    load: Callable[[], Payload]

    @classmethod
    def of(cls, holdings: Holdings, item: SourceObject) -> Self:
        return cls(item, partial(holdings.load, item))

    @property
    def payload(self) -> Payload:
        """A grid is loaded each time, from a cache that is bounded. Held here, it would last as long as the piece."""
        return self.load() if self.header.kind == "grid" else self._held

    @cached_property
    def _held(self) -> Payload:
        return self.load()

    @property
    def grid(self) -> "xr.DataArray":
        return cast("xr.DataArray", self.payload)

    @property
    def table(self) -> "pd.DataFrame":
        return cast("pd.DataFrame", self.payload)

    @property
    def document(self) -> dict[str, Any]:
        return cast("dict[str, Any]", self.payload)

    def changed(self, step: str, transform: Callable[[Any], Payload] | None = None, **header: Any) -> "Piece":
        """This piece after `step`, a text that determines `transform` and the new header fields."""
        updated = self.header.model_copy(update={**header, "sha256": digest(self.header.sha256, step)})
        return Piece(updated, lambda: transform(self.payload) if transform else self.payload)


_HASHED = {"source", "variable", "issue_time", "valid_time", "window_hours", "part", "units", "sha256"}


def content_of(inventory: list[dict[str, Any]]) -> str:
    return digest(canonical_json(inventory))


@dataclass(frozen=True)
class Evidence(Product):
    kind = "evidence"

    source_kind: SourceKind
    pieces: tuple[Piece, ...]
    """At least one, oldest first."""
    corrections: tuple[str, ...] = ()

    @property
    def newest(self) -> Piece:
        return self.pieces[-1]

    @property
    def source(self) -> str:
        return self.newest.header.source

    @property
    def variable(self) -> str:
        return self.newest.header.variable

    def content(self) -> str:
        return content_of(self.inventory())

    def inventory(self) -> list[dict[str, Any]]:
        """What its content hash is made from. It holds checksums, so it is not for participants."""
        return [piece.header.model_dump(mode="json", include=_HASHED) for piece in self.pieces]

    def summary(self) -> dict[str, Any]:
        headers = [piece.header for piece in self.pieces]
        newest = headers[-1]
        return {
            "source": newest.source,
            "variable": newest.variable,
            "form": newest.kind,
            "units": newest.units,
            "objects": len(headers),
            "first_valid_time": iso(min(h.first_valid_time or h.valid_time for h in headers)),
            "valid_time": iso(max(h.valid_time for h in headers)),
            "issue_time": iso(newest.issue_time) if newest.issue_time else None,
            "window_hours": newest.window_hours,
            "model_version": newest.model_version,
            "flags": sorted({flag for h in headers for flag in h.flags}),
            "corrections": list(self.corrections),
        }
