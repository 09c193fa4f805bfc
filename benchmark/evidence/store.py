"""Immutable files named by their content, in a folder or any other place that fsspec reaches.

v1/originals/ab/SHA        files as they were given
v1/grids/ab/SHA.zarr       one Zarr 3 array an object
v1/tables/ab/SHA.parquet   many objects, each a range of rows
v1/documents/ab/SHA.json   text products and layers
v1/blobs/ab/SHA            artifacts
"""

import hashlib
import shutil
import tarfile
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings

LAYOUT = "v1"
_SUFFIXES = {"grids": ".zarr", "tables": ".parquet", "documents": ".json", "originals": "", "blobs": ""}


class StoreFault(Exception):
    """A stored file is absent or is not what its name says."""


def path_of(shelf: str, sha256: str) -> str:
    return f"{LAYOUT}/{shelf}/{sha256[:2]}/{sha256}{_SUFFIXES[shelf]}"


class Store:
    def __init__(self, url: str) -> None:
        import fsspec

        self.fs, self.root = fsspec.url_to_fs(url)
        self.local = "file" in self.fs.protocol

    def _full(self, path: str) -> str:
        return f"{self.root}/{path}"

    def write(self, path: str, data: bytes) -> None:
        """Whole or not at all. Object stores promise that; a folder needs a rename."""
        if not self.local:
            self.fs.pipe_file(self._full(path), data)
            return
        with self._replacing(path) as partial:
            partial.write_bytes(data)

    def take(self, file: Path, path: str) -> None:
        if not self.local:
            self.fs.put_file(str(file), self._full(path))
            return
        with self._replacing(path) as partial:
            shutil.move(file, partial)

    @contextmanager
    def _replacing(self, path: str) -> Iterator[Path]:
        target = Path(self._full(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        yield partial
        partial.replace(target)

    def exists(self, path: str) -> bool:
        return bool(self.fs.exists(self._full(path)))

    def open(self, path: str) -> Any:
        try:
            return self.fs.open(self._full(path), "rb")
        except FileNotFoundError:
            raise StoreFault(f"{path} is missing from the store") from None

    def read(self, path: str) -> bytes:
        with self.open(path) as stream:
            return bytes(stream.read())

    def read_folder(self, path: str) -> dict[str, bytes]:
        folder = self._full(path)
        names = [name.removeprefix(f"{folder}/") for name in self.fs.find(folder)]
        if not names:
            raise StoreFault(f"{path} is missing from the store")
        return {name: self.read(f"{path}/{name}") for name in names if not name.endswith(".partial")}

    def entries(self, shelf: str) -> dict[str, list[str]]:
        """Each entry on a shelf, with the files that make it up."""
        found: dict[str, list[str]] = {}
        for name in self.fs.find(self._full(f"{LAYOUT}/{shelf}")):
            path = name.removeprefix(f"{self.root}/")
            found.setdefault("/".join(path.split("/")[:4]), []).append(path)
        return found

    def modified(self, path: str) -> datetime:
        moment: datetime = self.fs.modified(self._full(path))
        return moment

    def remove(self, path: str) -> None:
        self.fs.rm(self._full(path), recursive=True)


def current() -> Store:
    return _store_at(str(settings.WRB_STORE_URL))


_store_at = lru_cache(maxsize=4)(Store)


def put_blob(data: bytes) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    if not current().exists(path := path_of("blobs", sha256)):
        current().write(path, data)
    return sha256


def get_blob(sha256: str) -> bytes:
    data = current().read(path := path_of("blobs", sha256))
    if hashlib.sha256(data).hexdigest() != sha256:
        raise StoreFault(f"{path} does not match its checksum")
    return data


def pack_folder(folder: Path, target: Path) -> None:
    """As a tar file without dates or owners, so that equal content has an equal checksum."""
    with tarfile.open(target, "w") as archive:
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            entry = tarfile.TarInfo(file.relative_to(folder).as_posix())
            entry.size = file.stat().st_size
            with file.open("rb") as stream:
                archive.addfile(entry, stream)


class Staging:
    """Files held back until `publish`, so that a refused ingest leaves nothing in the store."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths: dict[str, None] = {}

    def _place(self, path: str) -> Path:
        self.paths[path] = None
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    def write(self, path: str, data: bytes) -> None:
        self._place(path).write_bytes(data)

    def keep_original(self, file: Path) -> tuple[str, int]:
        """Returns the checksum and size. A folder is kept as one tar file."""
        copy = self.folder / "original"
        if file.is_dir():
            pack_folder(file, copy)
        else:
            shutil.copyfile(file, copy)
        with copy.open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        return sha256, copy.replace(self._place(path_of("originals", sha256))).stat().st_size

    def publish(self) -> None:
        for path in self.paths:
            current().take(self.folder / path, path)


@contextmanager
def staging() -> Iterator[Staging]:
    # Beside the default store, so that publishing is a rename.
    Path(settings.WRB_HOME).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="staging-", dir=settings.WRB_HOME) as folder:
        yield Staging(Path(folder))
