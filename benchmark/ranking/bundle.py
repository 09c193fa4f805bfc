"""Checks a leaderboard bundle against itself, with no database."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmark.contracts.base import RunningDigest, canonical_json, digest, file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.ranking import withholding
from benchmark.ranking.boards import BOARD_RULES, Json, build_boards
from benchmark.ranking.published import PooledMetrics, PublishedItem

FORMAT = "wrb-bundle-1"
WITHHOLDING_FORMAT = "wrb-bundle-2"
"""The same files, in which hidden items are marked `withheld` and lack their figures."""
MOST_FAULTS = 50
_NOT_SEALED = ("seal", "answer", "products")
"""An answer is vouched for by its ledger, and may be withheld."""


def seal_of(item: PublishedItem) -> str:
    return digest(canonical_json({key: value for key, value in item.items() if key not in _NOT_SEALED}))


def read_lines(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8") as stream:
        for number, line in enumerate(stream, 1):
            try:
                yield json.loads(line)
            except ValueError:
                raise ValueError(f"line {number} of {path.name} is not JSON") from None


def read_manifest(folder: Path) -> Json:
    if folder.is_file():
        raise Refusal(f"{folder}: a bundle is a folder; unzip a downloaded one first")
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(
            f"{folder}: there is no readable manifest.json, so this is not a bundle ({error})"
        ) from None
    if not isinstance(manifest, dict) or manifest.get("format") not in (FORMAT, WITHHOLDING_FORMAT):
        raise Refusal(f"{folder}: manifest.json is not in the format {FORMAT} or {WITHHOLDING_FORMAT}")
    return manifest


def file_faults_of(folder: Path, checksums: Json) -> Iterator[str]:
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    for name, sha256 in checksums.items():
        if name not in present:
            yield f"{name} is missing"
        elif file_sha256(folder / name) != sha256:
            yield f"{name} was altered: its checksum is not the manifest's"


def file_faults(folder: Path, manifest: Json) -> Iterator[str]:
    yield from file_faults_of(folder, manifest["files"])
    if manifest["files"]["version.json"] != manifest["version_sha256"]:
        yield "version.json is not the published version that the manifest names"


def describe_item(item: PublishedItem) -> str:
    return f"the item of {item['entry']} for {item['contract']} in episode {item['episode']}"


def read_items(folder: Path) -> Iterator[PublishedItem]:
    return read_lines(folder / "items.jsonl")


def figure_faults(folder: Path) -> Iterator[str]:
    version, protocol_text = (
        json.loads((folder / "version.json").read_bytes()),
        (folder / "protocol.json").read_text("utf-8"),
    )
    if (rules := version.get("board_rules", 1)) not in range(1, BOARD_RULES + 1):
        raise Refusal(
            f"{folder}: its boards follow rules {rules}, and this release knows up to {BOARD_RULES}"
        )
    if digest(protocol_text) != version["protocol"]["sha256"]:
        yield "protocol.json is not the protocol that the version names"
    seals, unchecked = RunningDigest(), set()
    for item in read_items(folder):
        if withheld := item.get("withheld") and item["hidden"]:
            unchecked.add(withholding.linked_boards(item["board"]))
        seals.add(seal := item["seal"] if withheld else seal_of(item))
        if item["seal"] != seal:
            yield f"{describe_item(item)} was altered"
    if seals.digest() != version["items_sha256"]:
        yield "items.jsonl does not hold the items that the version was published from"
    pooled = list(read_lines(folder / "pooled.jsonl"))
    items = with_pooled(map(withholding.with_stand_ins, read_items(folder)), pooled)
    boards = build_boards(items, version["entries"], Protocol.model_validate_json(protocol_text), rules)
    if version.get("hidden_means") == withholding.BLANK:
        withholding.blank_means(boards, pooled, version["entries"])
    stated, again = (
        [withholding.checkable_part(board, unchecked) for board in side]
        for side in (version["boards"], json.loads(json.dumps(boards)))
    )
    yield from islice(_differences(stated, again, "boards"), MOST_FAULTS)


def with_pooled(items: Iterable[PublishedItem], pooled: Iterable[PooledMetrics]) -> Iterator[PublishedItem]:
    """Hidden items carry no metrics of their own. Their pooled sums go with the first item of their group."""
    waiting = {group_of(row): row["metrics"] for row in pooled}
    for item in items:
        extra = waiting.pop(group_of(item), None) if waiting else None
        yield {**item, "metrics": [*item["metrics"], *extra]} if extra else item


def group_of(item: PublishedItem | PooledMetrics) -> tuple[str, ...]:
    return (item["entry"], item["track"], canonical_json(item["board"]))


def _differences(stated: Any, found: Any, place: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in sorted(stated.keys() | found.keys()):
            yield from _differences(stated.get(key), found.get(key), f"{place}.{key}")
    elif isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for number, (one, other) in enumerate(zip(stated, found, strict=True)):
            name = one.get("entry", number) if isinstance(one, dict) else number
            yield from _differences(one, other, f"{place}[{name}]")
    elif (
        isinstance(stated, float)
        and isinstance(found, float)
        and math.isclose(stated, found, rel_tol=1e-7, abs_tol=1e-9)
    ):
        return
    elif stated != found:
        yield f"{place} is stated as {str(stated)[:60]}, and comes out as {str(found)[:60]}"
