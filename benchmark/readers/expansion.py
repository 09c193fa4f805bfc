"""Refuses a small file that stands for a vast content, before that content takes memory and time.

A cost in proportion to a file's own size is one that its owner can foresee. Measured weather does not pack
nearly as tightly as these limits allow.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import Question

TEXT_ALWAYS_ALLOWED_BYTES, MOST_TEXT_EXPANSION = 8 * 2**20, 100
MOST_VALUES_A_BYTE = 2000
"""Deflate packs at most 1,032 equal bytes into one, so more values than this were never written."""


def size_on_disk(path: Path) -> int:
    """Of a file, or of all the files in a folder."""
    files = (file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files)


def check_text(text_bytes: int, packed_bytes: int, remedy: str) -> None:
    """Parsed text takes many times its own size, so it may expand less than other content."""
    if text_bytes > max(TEXT_ALWAYS_ALLOWED_BYTES, MOST_TEXT_EXPANSION * packed_bytes):
        raise Refusal(
            f"its {packed_bytes:,} bytes expand to {text_bytes:,} of text, beyond the limit of "
            f"{MOST_TEXT_EXPANSION} times; if that is meant, {remedy}"
        )


def check_values(values: int, file_bytes: int, always_allowed: int) -> None:
    """Refuses arrays that are hollow: declared, with next to nothing written in them."""
    if values > max(always_allowed, MOST_VALUES_A_BYTE * file_bytes):
        raise Refusal(
            f"its {file_bytes:,} bytes stand for at least {values:,} values, beyond the limit of "
            f"{MOST_VALUES_A_BYTE:,} a byte; its arrays are empty, or were never written"
        )


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Starts any refusal with the file's name, and makes one of a lack of memory."""
    try:
        yield
    except Refusal as refusal:
        raise (Question if isinstance(refusal, Question) else Refusal)(f"{path}: {refusal}") from refusal
    except MemoryError:
        raise Refusal(f"{path}: there is not enough memory to read it; split the file") from None
