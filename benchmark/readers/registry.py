"""Tells a file's format from its content and hands it to that format's reader."""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from types import ModuleType

from benchmark.contracts.errors import Refusal
from benchmark.readers import formats
from benchmark.readers.corrections import NONE
from benchmark.readers.expansion import check_values, naming, size_on_disk
from benchmark.readers.files import each_opened
from benchmark.readers.reading import InputFile, Reading, ReadOptions, TableReading

CELLS_ALWAYS_ALLOWED = 500_000_000
"""In any format. GRIB keeps a field of one value in a few bytes, as for a day without rain."""


@cache
def known_formats() -> list[ModuleType]:
    modules = [
        importlib.import_module(f"{formats.__name__}.{module.name}")
        for module in pkgutil.iter_modules(formats.__path__)
    ]
    return sorted(modules, key=lambda module: (getattr(module, "ORDER", 50), module.__name__))


def format_of(file: InputFile) -> ModuleType:
    reader = next((module for module in known_formats() if module.recognises(file)), None)
    if reader is None:
        names = ", ".join(module.NAME for module in known_formats())
        raise Refusal(f"the content is in none of the formats that can be read ({names})")
    return reader


def read(path: str | Path, options: ReadOptions | None = None) -> Iterator[Reading | TableReading]:
    """Yields a file's contents one piece at a time. Any `Refusal` starts with the file's name."""
    options = options or ReadOptions()
    with naming(path), closing(each_opened(Path(path), options.corrections or NONE)) as files:
        for file in files:
            cells, size = 0, size_on_disk(file.path)
            for reading in format_of(file).read(file, options):
                if isinstance(reading, Reading):
                    cells += getattr(reading.payload, "size", 0)
                    check_values(cells, size, CELLS_ALWAYS_ALLOWED)
                yield reading
