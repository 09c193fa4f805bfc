"""Decides, object by object, what an ingest adds to a cube, and stages the new payloads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.contracts.base import digest, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import TABLE_COLUMNS, Basis, ObjectHeader, Payload, SourceCard
from benchmark.evidence import encoding
from benchmark.evidence.availability import Rule
from benchmark.evidence.shelf import CatalogueEntry, Location, Shelf
from benchmark.readers import tables
from benchmark.readers.reading import Provenance, Reading, ReadOptions, TableReading
from benchmark.readers.registry import read


class NoData(Refusal):
    """The files are sound, but hold nothing in the box or the period."""


class Timing(NamedTuple):
    available_time: datetime | None
    basis: Basis


def _slot(item: ObjectHeader) -> tuple[object, ...]:
    """Objects in one slot say something about the same thing. A table's slot is a run or an hour."""
    common = (item.source, item.variable, item.issue_time, item.window_hours, item.revision)
    if item.kind != "table":
        return (*common, item.valid_time, item.part)
    hour = (item.valid_time - timedelta(microseconds=1)).replace(minute=0, second=0, microsecond=0)
    return (*common, item.model_version, None if item.issue_time else hour)


class Batch:
    def __init__(
        self,
        held: Iterable[CatalogueEntry],
        rule: Rule,
        shelf: Shelf,
        *,
        cube: str,
        simulated: bool | None = None,
    ) -> None:
        self.cube = cube
        self.rule = rule
        self.shelf = shelf
        self.now = datetime.now(UTC)
        self.slots: dict[tuple[object, ...], list[CatalogueEntry]] = defaultdict(list)
        for item in held:
            self.slots[_slot(item)].append(item)
        self.added: dict[str, CatalogueEntry] = {}
        self.withdrawn: list[str] = []
        """Retrospective objects that a dated twin replaces."""
        self.skipped = 0
        self.kept_other_time = 0
        self.lacks_rule = False
        """Some objects are retrospective only for want of a latency."""
        self.cards: dict[str, SourceCard] = {}
        self.simulated = simulated
        """Whether the cube's data is; None until it has any."""
        self._pooled: dict[tuple[Provenance, object], list[pd.DataFrame]] = defaultdict(list)

    def read_files(
        self,
        files: Sequence[Path],
        options: ReadOptions,
        *,
        simulated: bool = False,
        uploaded: Mapping[Path, datetime | None] = {},
        progress: Callable[[int, int], object] | None = None,
    ) -> None:
        """`simulated` declares the files so. `uploaded` says when a public archive received each."""
        for done, file in enumerate(files, start=1):
            for reading in read(file, options):
                if file in uploaded and isinstance(reading, Reading):
                    reading = replace(
                        reading, provenance=replace(reading.provenance, uploaded=uploaded[file])
                    )
                try:
                    self.take(reading, options, simulated=simulated)
                except Refusal as refusal:
                    raise Refusal(f"{file}: {refusal}") from refusal
                del reading  # Frees this frame before the next is decoded.
            if progress:
                progress(done, len(files))
        self.finish()
        if not self.added and not self.skipped:
            where = f" inside the box {options.bbox}" if options.bbox else ""
            where += " in that period" if options.start or options.end else ""
            raise NoData(f"{', '.join(map(str, files[:3]))}: there is no data{where}")

    def take(self, reading: Reading | TableReading, options: ReadOptions, *, simulated: bool = False) -> None:
        """Rows wait for `finish`, since one object's may come from several files."""
        simulated = simulated or reading.provenance.simulated
        if self.simulated not in (None, simulated):
            raise Refusal(
                f"it is {'simulated' if simulated else 'real'} data, and the cube {self.cube!r} is "
                "not; real and simulated data never share a cube"
            )
        self.simulated = simulated
        if isinstance(reading, Reading):
            self.add(reading)
            return
        rows = tables.during(tables.normalised(reading.rows), options.start, options.end)
        for variable, part in (tables.within(rows, options.bbox) if options.bbox else rows).groupby(
            "variable"
        ):
            self._pooled[reading.provenance, variable].append(part)

    def finish(self) -> None:
        for (provenance, _), parts in self._pooled.items():
            self.add_rows(pd.concat(parts, ignore_index=True), provenance)
        self._pooled.clear()

    def card_with_versions(self, card: SourceCard) -> SourceCard:
        added = {item.model_version for item in self.added.values() if item.source == card.name}
        return card.model_copy(update={"versions": tuple(sorted({*card.versions, *added} - {""}))})

    def add(self, reading: Reading) -> None:
        card = self._card(reading.provenance)
        header = reading.header.model_copy(update={"source": card.name})
        timing = self._timing(header, card, reading.provenance, reading.available_time)
        sha256 = encoding.checksum(reading.payload)
        if self._already_held(header, sha256, timing):
            return
        if any(_same_place(rival, header) for rival in self.slots[_slot(header)]):
            if header.kind == "layer":
                raise Refusal(
                    f"the cube has another version {header.revision} of the layer {header.source!r}, or another "
                    "box of it; give a higher --layer-version, or another --source"
                )
            raise Refusal(
                f"the cube already has other values, or another box, for {header.variable} from "
                f"{header.source!r} at {iso(header.valid_time)}; use another --source or --cube"
            )
        self._admit(header, sha256, timing, self._keep(reading.payload, sha256))

    def add_rows(self, rows: pd.DataFrame, provenance: Provenance) -> None:
        """All rows of one source and variable."""
        card = self._card(provenance)
        table, ranges = tables.cut(rows, card.name)
        canonical = encoding.canonical_rows(table)
        fresh = np.zeros(len(table), bool)
        pending = []
        for piece in ranges:
            header, span = piece.header, slice(piece.start, piece.stop)
            timing = self._timing(header, card, provenance, piece.available_time)
            sha256 = encoding.rows_checksum(table, canonical[span])
            if self._already_held(header, sha256, timing):
                continue
            fresh[span] = True
            if rivals := self.slots[_slot(header)]:
                # More stations, or a longer download, for an hour or a run that the cube has in part.
                fresh[span] = self._unseen(table.iloc[span], rivals, timing)
                if not fresh[span].any():
                    self.skipped += 1
                    continue
                sha256 = encoding.rows_checksum(table, canonical[span][fresh[span]])
                header = header.model_copy(update={"part": f"{header.part}+{len(rivals)}"})
            pending.append((header, sha256, timing, int(fresh[span].sum())))
        if pending:
            path, start = self.shelf.keep_table(table[fresh]), 0
            for header, sha256, timing, count in pending:
                self._admit(header, sha256, timing, Location(path, start, start + count))
                start += count

    def _unseen(self, rows: pd.DataFrame, rivals: list[CatalogueEntry], timing: Timing) -> Any:
        """Which rows are new. Undated copies do not count against rows that now have a time."""
        seen: set[bytes] = set()
        for rival in rivals:
            if rival.key not in self.added and (rival.available_time or not timing.available_time):
                seen.update(_row_texts(self.shelf.load(rival.location)))
        if timing.available_time:
            offered = set(_row_texts(rows))
            for rival in [r for r in rivals if r.available_time is None and r.key not in self.added]:
                if offered.issuperset(_row_texts(self.shelf.load(rival.location))):
                    self._withdraw(rival)
        return [text not in seen for text in _row_texts(rows)]

    def _card(self, provenance: Provenance) -> SourceCard:
        card = self.rule.card(provenance)
        self.cards.setdefault(card.name, card)
        return card

    def _timing(
        self, header: ObjectHeader, card: SourceCard, provenance: Provenance, stamp: datetime | None
    ) -> Timing:
        timing = Timing(*self.rule.availability(header, card, provenance, stamp))
        self.lacks_rule |= timing.available_time is None and not provenance.retrospective
        return timing

    def _already_held(self, header: ObjectHeader, sha256: str, timing: Timing) -> bool:
        rivals = self.slots[_slot(header)]
        twin = next((o for o in rivals if o.sha256 == sha256 and o.valid_time == header.valid_time), None)
        if twin is None:
            return False
        if twin.available_time is None and timing.available_time is not None:
            self._withdraw(twin)
            self._admit(header.model_copy(update={"part": twin.part}), sha256, timing, twin.location)
            return True
        self.skipped += 1
        # Runs may rest on the time that it has, so that stays.
        self.kept_other_time += timing.available_time is not None and timing != (
            twin.available_time,
            twin.basis,
        )
        return True

    def _withdraw(self, item: CatalogueEntry) -> None:
        self.slots[_slot(item)].remove(item)
        if self.added.pop(item.key, None) is None:
            self.withdrawn.append(item.key)

    def _admit(self, header: ObjectHeader, sha256: str, timing: Timing, location: Location) -> None:
        item = CatalogueEntry(
            key=digest(header.model_dump_json(), sha256, *timing),
            sha256=sha256,
            retrieved_at=self.now,
            **header.__dict__,
            **timing._asdict(),
            **location._asdict(),
        )
        self.added[item.key] = item
        self.slots[_slot(header)].append(item)

    def _keep(self, payload: Payload, sha256: str) -> Location:
        if isinstance(payload, pd.DataFrame):
            return Location(self.shelf.keep_table(payload), 0, len(payload))
        return Location(self.shelf.keep(payload, sha256))


def _same_place(item: CatalogueEntry, header: ObjectHeader) -> bool:
    return (item.valid_time, item.part) == (header.valid_time, header.part)


def _row_texts(table: Any) -> list[bytes]:
    return [row.tobytes() for row in encoding.canonical_rows(table[list(TABLE_COLUMNS)])]
