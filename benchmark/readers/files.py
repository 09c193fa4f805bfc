"""Finds the files under some paths, and opens them whether compressed or not."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import NONE, Corrections
from benchmark.readers.reading import InputFile

MAX_FILE_BYTES = 8 * 2**30
MAX_DECOMPRESSED_BYTES = 2 * 2**30
# Deflate reaches 1,032:1 only on constant bytes, so this refuses bombs long before the limit above.
MAX_EXPANSION = 1000
ALWAYS_ALLOWED_BYTES = 128 * 2**20
HEAD_BYTES = 65536
MAX_MEMBERS = 100

_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"BZh": bz2.open,
}
_COMPANION_SUFFIXES = {".md", ".idx", ".index", ".md5", ".sha256", ".png", ".jpg", ".pdf", ".html"}
_COMPANION_STEMS = {"readme", "license", "licence", "thumbs", "desktop"}


def find_files(paths: Iterable[str | Path]) -> list[Path]:
    """Each file once, in order. In folders, hidden files, notes, pictures and indexes are passed over."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise Refusal(f"{path}: there is no such file or folder")
        files = list(_walk(path, set()))
        if not files:
            raise Refusal(f"{path}: the folder holds no data files")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir() or (path / "zarr.json").exists() or (path / ".zgroup").exists():
        yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not _is_companion(child):
                yield from _walk(child, visited)


def _is_companion(path: Path) -> bool:
    if path.name.startswith(".") or path.name == "__MACOSX":
        return True
    return path.is_file() and (
        path.suffix.lower() in _COMPANION_SUFFIXES or path.stem.lower() in _COMPANION_STEMS
    )


def each_opened(path: Path, corrections: Corrections = NONE) -> Generator[InputFile, None, None]:
    """The file, or in turn each data file of a zip archive."""
    names = _zipped_files(path) if path.is_file() and _head(path).startswith(b"PK\x03\x04") else []
    for member in names or [""]:
        with opened(path, corrections, member) as file:
            yield file


@contextmanager
def opened(path: Path, corrections: Corrections = NONE, member: str = "") -> Iterator[InputFile]:
    if path.is_dir():
        yield InputFile(path, path.name, b"", corrections=corrections)
        return
    if not path.is_file():
        raise Refusal("there is no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refusal(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB")
    head = _head(path)
    decompressor = next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)
    if not member and head.startswith(b"PK\x03\x04") and (names := _zipped_files(path)):
        if len(names) > 1:
            raise Refusal(f"the zip archive holds {len(names)} files; unpack it and give one")
        member = names[0]
    if member:
        decompressor = partial(_open_member, member)
    if decompressor is None:
        yield InputFile(path, path.name, head, path.absolute().parent, corrections=corrections)
        return
    with tempfile.TemporaryDirectory(prefix="wrb-") as folder:
        plain = Path(folder, "content")
        _decompress(decompressor, path, plain)
        name = path.stem if path.suffix.lower() in {".gz", ".xz", ".bz2"} else path.name
        name = Path(member).name if member else name
        yield InputFile(plain, name, _head(plain), path.absolute().parent, path.stat().st_size, corrections)


def _zipped_files(path: Path) -> list[str]:
    """An archive's data files. None for a workbook, which is a zip archive too."""
    try:
        with zipfile.ZipFile(path) as archive:
            names, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile as error:
        raise Refusal(f"the zip archive is truncated or damaged ({error})") from error
    if "xl/workbook.xml" in names:
        return []
    names = [
        n for n in names if not n.endswith("/") and not n.startswith("__MACOSX") and Path(n).name[0] != "."
    ]
    names = [n for n in names if Path(n).stem.lower() not in _COMPANION_STEMS]
    names = [n for n in names if Path(n).suffix.lower() not in _COMPANION_SUFFIXES] or names
    if not 0 < len(names) <= MAX_MEMBERS:
        raise Refusal(f"the zip archive holds {len(names)} files; unpack it and give the folder")
    if len(names) > 1 and size > _most_bytes(path):
        raise Refusal(f"the file expands beyond its limit of {_most_bytes(path) // 2**20} MiB")
    return names


def _most_bytes(path: Path) -> int:
    return min(MAX_DECOMPRESSED_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size))


@contextmanager
def _open_member(name: str, path: Path) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as stream:
            yield stream
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise Refusal(f"the zip archive cannot be unpacked ({error})") from error


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
    except OSError as error:
        raise Refusal(f"the file cannot be read: {error.strerror}") from error
    if not head:
        raise Refusal("the file is empty")
    return head


def _decompress(decompressor: Callable[[Path], Any], path: Path, target: Path) -> None:
    limit = _most_bytes(path)
    with decompressor(path) as stream, target.open("wb") as plain:
        while True:
            try:
                block = stream.read(2**20)
            except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
                raise Refusal(f"the compressed data is truncated or damaged ({error})") from error
            if not block:
                return
            if plain.tell() + len(block) > limit:
                raise Refusal(f"the file expands beyond its limit of {limit // 2**20} MiB")
            plain.write(block)
