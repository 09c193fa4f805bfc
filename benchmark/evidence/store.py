"""Immutable files named by their content, in a folder or any other place that fsspec reaches.

v1/originals/ab/SHA        files as they were given
v1/grids/ab/SHA.zarr       one Zarr 3 array an object
v1/tables/ab/SHA.parquet   many objects, each a range of rows
v1/documents/ab/SHA.json   text products and layers
v1/blobs/ab/SHA            artifacts
v1/analyst/ab/SHA          analysts' uploads
"""

import errno
import fcntl
import hashlib
import os
import shutil
import tarfile
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import StoreFault
from wrb_web.launcher.locks import exclusive

LAYOUT = "v1"
REPAIR = "Copy it back from a backup; `wrb audit` lists all damage"
_SUFFIXES = {"grids": ".zarr", "tables": ".parquet", "documents": ".json"}
_WRITERS = 16  # Each mostly waits, for the disk's flush or for the network.


def path_of(shelf: str, sha256: str) -> str:
    return f"{LAYOUT}/{shelf}/{sha256[:2]}/{sha256}{_SUFFIXES.get(shelf, '')}"


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Store:
    def __init__(self, url: str) -> None:
        import fsspec

        self.url = url
        try:
            # Other machines write too, so a remembered listing would hide their files.
            self.fs, self.root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise StoreFault(f"WRB_STORE_URL: {url} cannot be opened: {error}") from error
        self.local = "file" in self.fs.protocol

    def _full(self, path: str) -> str:
        return f"{self.root}/{path}"

    @contextmanager
    def _explaining(self, verb: str, path: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each kind of store has errors of its own.
            if path and isinstance(error, FileNotFoundError):
                raise StoreFault(f"{path} is missing from the store. {REPAIR}") from None
            raise StoreFault(f"The store at {self.url} cannot be {verb}: {_cause(error)}") from error

    def check_reachable(self) -> None:
        """A folder is made when it is first needed; a bucket is not."""
        if not self.local:
            with self._explaining("reached"):
                self.fs.ls(self.root.partition("/")[0])

    def write(self, path: str, data: bytes) -> None:
        """Whole or not at all. Object stores promise that; a folder needs a rename."""
        with self._explaining("written"):
            if not self.local:
                self.fs.pipe_file(self._full(path), data)
                return
            with self._replacing(path) as partial:
                partial.write_bytes(data)

    def take(self, file: Path, path: str) -> None:
        with self._explaining("written"):
            if not self.local:
                self.fs.put_file(str(file), self._full(path))
                return
            with self._replacing(path) as partial:
                shutil.move(file, partial)

    @contextmanager
    def _replacing(self, path: str) -> Iterator[Path]:
        """Flushed, so that after a power cut the database names no file that the disk lacks."""
        target = Path(self._full(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            yield partial
            if settings.WRB_FLUSH_STORE:
                _flush(partial)
            partial.replace(target)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        if settings.WRB_FLUSH_STORE:
            _flush(target.parent)

    def exists(self, path: str) -> bool:
        with self._explaining("read"):
            return bool(self.fs.exists(self._full(path)))

    def open(self, path: str) -> Any:
        with self._explaining("read", path):
            return self.fs.open(self._full(path), "rb")

    def read(self, path: str) -> bytes:
        with self._explaining("read", path):
            return bytes(self.fs.cat_file(self._full(path)))

    def read_folder(self, path: str) -> dict[str, bytes]:
        folder = self._full(path)
        with self._explaining("read", path):
            if not (names := [name.removeprefix(f"{folder}/") for name in self.fs.find(folder)]):
                raise FileNotFoundError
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

    def size(self, path: str) -> int:
        return int(self.fs.size(self._full(path)))

    def renew(self, path: str) -> bool:
        """Marks a file as just stored, so that a sweep spares it. False if it must be written instead."""
        if self.local:
            with suppress(OSError):
                os.utime(self._full(path))
                return True
        return False

    def remove(self, path: str) -> None:
        self.fs.rm(self._full(path), recursive=True)


def current() -> Store:
    return _store_at(str(settings.WRB_STORE_URL))


_store_at = lru_cache(maxsize=4)(Store)


def put_blob(data: bytes) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    if not current().renew(path := path_of("blobs", sha256)):
        current().write(path, data)
    return sha256


def take_blob(file: Path) -> str:
    """For one too large to hold. The file may be moved."""
    sha256 = file_sha256(file)
    if not current().renew(path := path_of("blobs", sha256)):
        current().take(file, path)
    return sha256


def open_blob(sha256: str) -> AbstractContextManager[Any]:
    return _open_checked(path_of("blobs", sha256))


@contextmanager
def _open_checked(path: str) -> Iterator[Any]:
    with current().open(path) as stream:
        require_checksum(path, hashlib.file_digest(stream, "sha256").hexdigest())
        stream.seek(0)
        yield stream


def get_blob(sha256: str) -> bytes:
    data = current().read(path := path_of("blobs", sha256))
    require_checksum(path, hashlib.sha256(data).hexdigest())
    return data


def require_checksum(path: str, sha256: str) -> None:
    if Path(path).stem != sha256:
        raise StoreFault(f"{path} does not match its checksum. {REPAIR}")


def faults_of(paths: Iterable[str]) -> Iterator[str]:
    """For files that are named by the checksum of their bytes."""
    for path in paths:
        try:
            with _open_checked(path):
                pass
        except StoreFault as fault:
            yield str(fault)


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
        sha256 = file_sha256(copy)
        return sha256, copy.replace(self._place(path_of("originals", sha256))).stat().st_size

    def publish(self) -> None:
        kept = current()
        with ThreadPoolExecutor(_WRITERS) as writers:
            list(writers.map(lambda path: kept.take(self.folder / path, path), self.paths))


def _hold(folder: Path, held: ExitStack) -> None:
    """Raises BlockingIOError if a living process holds it."""
    descriptor = os.open(folder, os.O_RDONLY)
    held.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def staging() -> Iterator[Staging]:
    """Beside the default store, so that publishing is a rename. It clears what killed processes left."""
    home = Path(settings.WRB_HOME)
    home.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as held:
            with exclusive(home / "staging.lock"):
                for left in home.glob("staging-*"):
                    with suppress(OSError), ExitStack() as abandoned:
                        _hold(left, abandoned)
                        shutil.rmtree(left)
                _hold(folder := Path(tempfile.mkdtemp(prefix="staging-", dir=home)), held)
                held.callback(shutil.rmtree, folder, ignore_errors=True)
            yield Staging(folder)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise StoreFault(f"{home} cannot be written: {error.strerror}") from error
