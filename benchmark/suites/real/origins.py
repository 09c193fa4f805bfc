"""Gets the input files, from their pinned addresses or from a folder, and checks each by its SHA-256."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchmark.contracts.base import file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.contracts.home import home_folder
from benchmark.tasks.selection import Progress

_LIST = Path(__file__).with_name("origins.tsv")


class Origin(NamedTuple):
    file: PurePosixPath
    sha256: str
    url: str

    @property
    def address(self) -> str:
        """WRB_SUITE_MIRROR names a server that holds the files under their paths in the list."""
        mirror = os.environ.get("WRB_SUITE_MIRROR", "").rstrip("/")
        return f"{mirror}/{self.file}" if mirror else self.url


Inputs = dict[str, dict[str, Path]]
"""By case, then by the file's name."""


def origins() -> list[Origin]:
    with _LIST.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [Origin(PurePosixPath(row["file"]), row["sha256"], row["url"]) for row in rows]


def gather(wanted: Sequence[Origin], folder: Path | None, progress: Progress) -> Inputs:
    inputs: Inputs = defaultdict(dict)
    paths = _found_under(folder, wanted) if folder else map(_downloaded, wanted)
    for done, (origin, path) in enumerate(zip(wanted, paths, strict=True), start=1):
        inputs[origin.file.parent.name][origin.file.name] = path
        progress(done, len(wanted), "Checking files" if folder else "Downloading")
    return dict(inputs)


def _found_under(folder: Path, wanted: Sequence[Origin]) -> Iterator[Path]:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder")
    by_name = defaultdict(list)
    for path in folder.resolve().rglob("*"):
        by_name[path.name].append(path)
    for origin in wanted:
        if not (named := [path for path in by_name[origin.file.name] if path.is_file()]):
            raise Refusal(f"{origin.file} is missing: there is no {origin.file.name} anywhere under {folder}")
        if not (found := next((path for path in named if file_sha256(path) == origin.sha256), None)):
            raise Refusal(
                f"{origin.file} is changed or missing: {' and '.join(map(str, named))} has another SHA-256"
            )
        yield found


def _downloaded(origin: Origin) -> Path:
    """A file that is there already is not fetched again, and one that fails its check is not kept."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    folder = home_folder() / "suites" / "downloads" / origin.file.parent
    try:
        return Path(pooch.retrieve(origin.address, origin.sha256, origin.file.name, folder))
    except requests.RequestException as error:
        raise Refusal(
            f"{origin.file} could not be downloaded from {origin.address} ({error}). "
            "The same command goes on from here; --from FOLDER takes files that you have"
        ) from error
    except ValueError as error:
        raise Refusal(f"{origin.file} is changed: what {origin.address} gave has another SHA-256") from error
