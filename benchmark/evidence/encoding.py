"""Payloads as stored bytes, and the checksums of their canonical values."""

import hashlib
import io
import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr
from numpy.typing import NDArray

from benchmark.contracts.base import canonical_json
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import Payload

FORMAT_VERSION = 1
CHUNK = 512


def checksum(payload: Payload) -> str:
    if isinstance(payload, dict):
        return hashlib.sha256(canonical_json(payload).encode()).hexdigest()
    if isinstance(payload, pd.DataFrame):
        return rows_checksum(payload, canonical_rows(payload))
    digest = hashlib.sha256(canonical_json(_grid_description(payload)).encode())
    digest.update(np.ascontiguousarray(payload.values, dtype="<f4").data)
    return digest.hexdigest()


def canonical_rows(table: pd.DataFrame) -> NDArray[np.uint8]:
    """Each row as bytes of a fixed width, so that any range of rows is hashed without touching pandas."""
    blocks = []
    for name in table.columns:
        column = table[name]
        block: NDArray[Any]
        if column.dtype.kind == "M":
            block = column.to_numpy("datetime64[us]").astype("<i8")
        elif column.dtype.kind in "fiub":
            block = column.to_numpy("<f8", na_value=np.nan)
            block = np.where(np.isnan(block), np.nan, block)
        else:
            codes, texts = pd.factorize(column.astype("str").fillna(""))
            digests = b"".join(hashlib.sha256(text.encode()).digest()[:16] for text in texts)
            block = np.frombuffer(digests, "V16")[codes]
        blocks.append(block.view(np.uint8).reshape(len(table), block.itemsize))
    return np.hstack(blocks)


def rows_checksum(table: pd.DataFrame, rows: NDArray[np.uint8]) -> str:
    return hashlib.sha256(",".join(table.columns.tolist()).encode() + rows.tobytes()).hexdigest()


def _grid_description(field: xr.DataArray) -> dict[str, Any]:
    leading = {
        str(name): (
            np.datetime_as_string(field[name].values, "s") if name == "time" else field[name].values
        ).tolist()
        for name in field.dims[:-2]
    }
    return {
        "dimensions": list(field.dims),
        "grid": Grid.of(field).model_dump(),
        "leading": leading,
        "units": field.attrs["units"],
    }


def encode_grid(field: xr.DataArray) -> dict[str, bytes]:
    """The files of a Zarr 3 array. The metadata comes last, so an array that has it is whole."""
    import zarr
    from zarr.codecs import ZstdCodec
    from zarr.storage import MemoryStore

    frame = field.shape[-2:]
    chunks = tuple(min(CHUNK, size) for size in frame)
    shard = tuple(-(-size // chunk) * chunk for size, chunk in zip(frame, chunks, strict=True))
    ones = (1,) * (field.ndim - 2)
    files: dict[str, Any] = {}
    array = zarr.create_array(
        MemoryStore(files),
        shape=field.shape,
        dtype="float32",
        chunks=ones + chunks,
        shards=ones + shard,
        compressors=ZstdCodec(level=1),
        fill_value=np.nan,
        dimension_names=[str(name) for name in field.dims],
        attributes={"wrb_format": FORMAT_VERSION, **_grid_description(field)},
        # Testing each chunk for emptiness costs more than compressing it.
        config={"write_empty_chunks": True},
    )
    array[...] = field.values
    return {name: files[name].to_bytes() for name in sorted(files, key=lambda name: name == "zarr.json")}


def decode_grid(files: dict[str, bytes]) -> xr.DataArray:
    import zarr
    from zarr.core.buffer.cpu import Buffer
    from zarr.storage import MemoryStore

    buffers: dict[str, Any] = {name: Buffer.from_bytes(data) for name, data in files.items()}
    array = zarr.open_array(MemoryStore(buffers), mode="r", zarr_format=3)
    described: dict[str, Any] = dict(array.attrs)
    if len(files) - 1 != np.prod(array.shape[:-2]):
        raise ValueError("a frame is missing")  # Zarr would fill it with "no coverage".
    return _field_of(described, np.asarray(array[...]))


def pack_grid(field: xr.DataArray) -> bytes:
    """For a cube folder: a line of JSON, then the values under Zstandard."""
    values = np.ascontiguousarray(field.values, dtype="<f4")
    described = canonical_json({**_grid_description(field), "shape": values.shape}).encode()
    return described + b"\n" + bytes(pa.Codec("zstd", 1).compress(values.data))


def unpack_grid(data: bytes) -> xr.DataArray:
    line, _, packed = data.partition(b"\n")
    described = json.loads(line)
    values = pa.Codec("zstd").decompress(packed, 4 * int(np.prod(described["shape"])))
    return _field_of(described, np.frombuffer(values, "<f4").reshape(described["shape"]))


def _field_of(described: dict[str, Any], values: NDArray[np.float32]) -> xr.DataArray:
    leading = {name: described["leading"][name] for name in described["dimensions"][:-2]}
    if "time" in leading:
        leading["time"] = np.array(leading["time"], "datetime64[ns]")
    values.flags.writeable = False
    return Grid(**described["grid"]).field(values, units=described["units"], **leading)


def encode_table(table: pd.DataFrame) -> bytes:
    table = table.copy(deep=False)
    table.attrs = {"wrb_format": FORMAT_VERSION}
    return table.to_parquet(index=False, compression="zstd")


def decode_table(data: bytes) -> pd.DataFrame:
    table = pd.read_parquet(io.BytesIO(data))
    table.attrs = {}
    return table.copy()  # Consolidated blocks make each later slice cheaper.


def encode_document(document: dict[str, Any]) -> bytes:
    return canonical_json({"wrb_format": FORMAT_VERSION, "content": document}).encode()


def decode_document(data: bytes) -> dict[str, Any]:
    return dict(json.loads(data)["content"])
