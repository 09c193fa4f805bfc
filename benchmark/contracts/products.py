"""What tools make and answers point to."""

import hashlib
import io
import json
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import canonical_json

FORMAT = 1
Arrays = Mapping[str, NDArray[Any]]


class Product(ABC):
    """An immutable value with a content hash and a summary short enough for a language model."""

    kind: ClassVar[str]

    @abstractmethod
    def content(self) -> str: ...

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @property
    def array_bytes(self) -> int:
        """The memory that its own arrays take."""
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))


class StorableProduct(Product):
    """A product that can be submitted, and so is kept: JSON and named arrays."""

    @abstractmethod
    def parts(self) -> tuple[dict[str, Any], Arrays]: ...

    @classmethod
    @abstractmethod
    def from_parts(cls, header: dict[str, Any], arrays: Arrays) -> Self: ...

    def content(self) -> str:
        header, arrays = self.parts()
        hasher = hashlib.sha256(canonical_json([self.kind, header]).encode())
        for name, array in sorted(arrays.items()):
            hasher.update(f"{name}{array.dtype.str}{array.shape}".encode())
            hasher.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return hasher.hexdigest()

    def to_bytes(self) -> bytes:
        """A zip of `header.json` and one `.npy` file an array; equal products give equal bytes."""
        header, arrays = self.parts()
        members = {"header.json": canonical_json({"format": FORMAT, "kind": self.kind, **header}).encode()}
        for name, array in sorted(arrays.items()):
            stream = io.BytesIO()
            np.save(stream, array, allow_pickle=False)
            members[f"{name}.npy"] = stream.getvalue()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            header = json.loads(archive.read("header.json"))
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
        found = (header.pop("kind"), header.pop("format"))
        if found != (cls.kind, FORMAT):
            raise ValueError(
                f"expected a {cls.kind} in format {FORMAT}, found a {found[0]} in format {found[1]}"
            )
        return cls.from_parts(header, arrays)
