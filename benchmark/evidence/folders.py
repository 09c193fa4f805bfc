"""A cube in a folder, for work with no server: `catalogue.json`, and every payload in `payloads.bin`.

It holds the same objects as an ingest of the same files, and any number of processes can read it at once.
"""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, cast

import pandas as pd

from benchmark.contracts.base import Record, digest
from benchmark.contracts.errors import Refusal, StoreFault
from benchmark.contracts.objects import Payload, SourceCard, SourceObject
from benchmark.contracts.snapshot import Cube
from benchmark.evidence import encoding
from benchmark.evidence.availability import Rule
from benchmark.evidence.shelf import JSON_EXPANSION, CatalogueEntry, Location, payload_cache, select
from benchmark.readers.reading import Reading, ReadOptions, TableReading

if TYPE_CHECKING:
    import xarray as xr

    from benchmark.evidence.batch import Batch

_CATALOGUE, _PAYLOADS = "catalogue.json", "payloads.bin"
_DECODERS: dict[str, Callable[[bytes], Any]] = {
    "grid": encoding.unpack_grid,
    "table": encoding.decode_table,
    "document": encoding.decode_document,
}


class CubeFolder(Record):
    """Where a cube lies, and what tasks need to know of it."""

    path: Path
    name: str
    family: str
    simulated: bool
    continuous: bool = False
    assumed: bool = False
    """Its times of arrival are what-ifs."""
    sample: str = ""
    """In a suite that has both: `deployment` or `challenge`."""
    content: str = ""
    """Tells cubes of one name apart: a digest of the objects, unless a recipe fixes them."""

    def exists(self) -> bool:
        return all((self.path / name).exists() for name in (_CATALOGUE, _PAYLOADS))

    def open(self) -> Cube:
        return _open(self.path, (self.path / _CATALOGUE).stat().st_mtime_ns)

    def copy_into(self, batch: "Batch") -> None:
        """Adds every object, as it is, to an empty batch on another shelf."""
        catalogue = _Catalogue.model_validate_json((self.path / _CATALOGUE).read_bytes())
        moved: dict[str, str] = {}
        for entry in catalogue.entries:
            if entry.path not in moved:
                whole, shelf = _load(self.path / _PAYLOADS, Location(entry.path)), batch.shelf
                is_table = isinstance(whole, pd.DataFrame)
                moved[entry.path] = shelf.keep_table(whole) if is_table else shelf.keep(whole, entry.sha256)
            batch.added[entry.key] = entry.model_copy(update={"path": moved[entry.path]})
        batch.cards = dict(catalogue.cards)


class _Catalogue(Record):
    format: Literal["wrb-cube-1"] = "wrb-cube-1"
    cards: dict[str, SourceCard]
    entries: list[CatalogueEntry]


class _PackedShelf:
    """A payload's path is its form, its offset, its length and its CRC-32."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def keep(self, payload: Payload, sha256: str) -> str:
        if isinstance(payload, dict):
            return self._append("document", encoding.encode_document(payload))
        return self._append("grid", encoding.pack_grid(cast("xr.DataArray", payload)))

    def keep_table(self, table: pd.DataFrame) -> str:
        return self._append("table", encoding.encode_table(table))

    def load(self, location: Location) -> Payload:
        self.file.flush()
        return _load(Path(self.file.name), location)

    def _append(self, form: str, data: bytes) -> str:
        offset = self.file.tell()
        self.file.write(data)
        return f"{form}:{offset}:{len(data)}:{zlib.crc32(data)}"


def _load(file: Path, location: Location) -> Payload:
    def read(_: str) -> tuple[Any, int]:
        form, offset, length, check = location.path.split(":")
        with file.open("rb") as stream:
            data = os.pread(stream.fileno(), int(length), int(offset))
        if zlib.crc32(data) != int(check):
            raise StoreFault(f"{file} is damaged. Delete its folder, and it is built again")
        content = _DECODERS[form](data)
        if form == "table":
            return content, int(content.memory_usage().sum())
        return content, content.nbytes if form == "grid" else JSON_EXPANSION * len(data)

    return select(payload_cache.get(f"{file}:{location.path}", read), location)


@lru_cache(maxsize=128)
def _open(folder: Path, written: int) -> Cube:
    catalogue, load = (
        _Catalogue.model_validate_json((folder / _CATALOGUE).read_bytes()),
        partial(_load, folder / _PAYLOADS),
    )
    locations = {entry.sha256: entry.location for entry in catalogue.entries}
    fields = tuple(SourceObject.model_fields)
    items = (SourceObject(**{name: entry.__dict__[name] for name in fields}) for entry in catalogue.entries)
    return Cube(items, catalogue.cards, lambda item: load(locations[item.sha256]))


@contextmanager
def writing(folder: Path, name: str, rule: Rule) -> Iterator["Batch"]:
    """A batch whose objects become the folder's cube. The catalogue comes last, so a folder that has it is whole."""
    from benchmark.evidence.batch import Batch

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _PAYLOADS).open("wb") as file:
        yield (batch := Batch((), rule, _PackedShelf(file), cube=name))
        batch.finish()
    cards = {source: batch.card_with_versions(card) for source, card in batch.cards.items()}
    catalogue = _Catalogue(cards=cards, entries=list(batch.added.values()))
    (folder / _CATALOGUE).write_text(catalogue.model_dump_json(), "utf-8")


def from_readings(
    folder: Path,
    readings: Iterable[Reading | TableReading],
    *,
    name: str,
    family: str,
    continuous: bool = False,
    assumed: bool = False,
) -> CubeFolder:
    """Of a recipe's readings, which carry their own latencies."""
    with writing(folder, name, Rule(assumed=assumed)) as batch:
        for reading in readings:
            batch.take(reading, ReadOptions())
    return CubeFolder(
        path=folder,
        name=name,
        family=family,
        simulated=bool(batch.simulated),
        continuous=continuous,
        assumed=assumed,
    )


def from_files(
    folder: Path,
    paths: Sequence[str | Path],
    *,
    source: str | None = None,
    latency: timedelta | None = None,
    assumed: bool = False,
    options: ReadOptions | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> CubeFolder:
    """Reads files and folders as `wrb ingest` does. The cube is named after the first."""
    from benchmark.readers.files import find_files
    from benchmark.readers.sources import KNOWN_SOURCES

    if latency is not None and latency < timedelta():
        raise Refusal("a latency cannot be negative")
    files, name = find_files(paths), Path(paths[0]).resolve().stem
    known = KNOWN_SOURCES.get(source.lower()) if source else None
    with writing(
        folder, name, Rule(source.lower() if source and known else source, known, latency, assumed)
    ) as batch:
        batch.read_files(files, options or ReadOptions(), progress=progress)
    content = digest(*sorted(batch.added))
    return CubeFolder(path=folder, name=name, family=name, simulated=bool(batch.simulated), content=content)
