"""Builds one event of conus-1: resolves its slot, downloads it, keeps the box's values, and picks its tasks."""

import fcntl
import shutil
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from benchmark.archives.client import Client
from benchmark.archives.downloads import Download, download
from benchmark.archives.feeds import iem
from benchmark.archives.plan import Plan
from benchmark.archives.request import Request
from benchmark.contracts.base import Record, digest, file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import PROTOCOL_2
from benchmark.contracts.task import Track
from benchmark.evidence.availability import Rule
from benchmark.evidence.batch import Batch, NoData
from benchmark.evidence.folders import CubeFolder, writing
from benchmark.official.vtec import VTEC, parse_vtec
from benchmark.readers.reading import ReadOptions
from benchmark.suites.conus.lock import LockedEvent, LockedFile
from benchmark.suites.conus.slots import HAZARDS, Slot
from benchmark.suites.picking import Picker
from benchmark.suites.suite import INDEX
from benchmark.tasks.posed import PosedTask

_DONE = "event.json"
_ENDED = ("CAN", "EXP", "UPG")
_NOWCASTS_WITHIN = timedelta(minutes=40)


class Event(Record):
    cube: CubeFolder
    tasks: tuple[PosedTask, ...]
    locked: LockedEvent


def build_event(
    slot: Slot, folder: Path, addresses: Mapping[str, str], locked: LockedEvent | None = None
) -> Event:
    """Safe to repeat and to kill: the event's record is written last, and downloads go on from where they stopped."""
    home = folder / f"conus-1-{slot.number:04d}"
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (home / _DONE).exists():
            event = Event.model_validate_json((home / _DONE).read_bytes())
            if locked in (None, event.locked):
                return event.model_copy(update={"cube": event.cube.model_copy(update={"path": home})})
        event = _built(slot, home, addresses, locked)
        (partial := home / f"{_DONE}.partial").write_text(event.model_dump_json(), "utf-8")
        partial.replace(home / _DONE)
        shutil.rmtree(home / "downloads", ignore_errors=True)
        return event


def _built(slot: Slot, home: Path, addresses: Mapping[str, str], locked: LockedEvent | None) -> Event:
    time, gaps = (locked.time, []) if locked else _resolved(slot, addresses)
    known, files = {file.sha256: file for file in locked.files} if locked else None, {}
    taken = []
    for request in slot.requests(time):
        downloads, missed = download(request, addresses, home / "downloads" / request.source, lambda *_: None)
        gaps += missed
        for one in downloads:
            found = LockedFile(name=one.path.name, sha256=file_sha256(one.path), uploaded=one.uploaded)
            if (file := found if known is None else known.get(found.sha256)) and file.sha256 not in files:
                files[file.sha256] = file
                taken.append((request, Download(one.path, file.uploaded, one.simulated)))
    if lost := [file.name for sha256, file in (known or {}).items() if sha256 not in files]:
        raise Refusal(
            f"event {slot.number}: the archive no longer gives {', '.join(lost[:3])} as the lock has it"
        )
    if (home / _DONE).exists():
        # The lock's event takes the place of another, so the suite that was built no longer describes its cubes.
        (home.parent.parent / INDEX).unlink(missing_ok=True)
        (home / _DONE).unlink()
    with writing(home, home.name, Rule()) as batch:
        for request, one in taken:
            gaps += _read(batch, request, one)
    cube = CubeFolder(
        path=home,
        name=home.name,
        # A weather system outlasts a day and outgrows a box.
        family=f"conus-1-{time:%G-W%V}",
        simulated=bool(batch.simulated),
        sample=slot.sample,
        content=digest(slot.number, *sorted(files)),
    )
    record = locked or LockedEvent(
        number=slot.number, time=time, files=tuple(files.values()), gaps=tuple(gaps)
    )
    return Event(cube=cube, tasks=tuple(_pick(cube, slot, time)), locked=record)


def _read(batch: Batch, request: Request, file: Download) -> list[str]:
    """What could not be read, as a gap."""
    period = {"start": request.start, "end": request.end} if request.source == "asos" else {}
    try:
        options = ReadOptions(bbox=request.box, start=period.get("start"), end=period.get("end"))
        batch.read_files([file.path], options, simulated=file.simulated, uploaded={file.path: file.uploaded})
    except NoData:
        return []
    except Refusal as refusal:
        return [str(refusal).replace(str(file.path), file.path.name)]
    return []


def _resolved(slot: Slot, addresses: Mapping[str, str]) -> tuple[datetime, list[str]]:
    """The first of the slot's times at which an office of the box had its hazard in force."""
    if not slot.hazard:
        return slot.times[0], []
    hazard = HAZARDS[slot.hazard]
    with Client(addresses) as client:
        asked = Request(source="nws", start=slot.times[0], end=slot.times[0], bbox=slot.bbox)
        offices = iem.offices_of(plan := Plan(client, asked, lambda _: None))
        for time in slot.times:
            for product in hazard.products:
                with plan.looking_for(f"{product} products"):
                    since, until = time - timedelta(hours=iem.PRODUCTS[product]), time - timedelta(minutes=5)
                    texts = [text for _, text in iem.products(plan, product, since, until)]
                    if _in_force(texts, offices, hazard.phenomena, time):
                        return time, plan.gaps
    return slot.times[0], [*plan.gaps, f"no warning of {slot.hazard} was in force at any of its times"]


def _in_force(texts: Sequence[bytes], offices: set[str], phenomena: Sequence[str], time: datetime) -> bool:
    """By the last word on each warning."""
    codes = (parse_vtec(found[0]) for text in texts for found in VTEC.finditer(text.decode(errors="replace")))
    last = {(code.office, code.phenomenon, code.significance, code.number): code for code in codes}
    return any(
        code.operational and code.action not in _ENDED and (code.end is None or code.end > time)
        for code in last.values()
        if f"K{code.office[-3:]}" in offices and code.phenomenon in phenomena
    )


def _pick(cube: CubeFolder, slot: Slot, time: datetime) -> list[PosedTask]:
    """No task decides before the time, since what was visible then has chosen the event."""
    picker = Picker(cube, cube.family, slot.split, PROTOCOL_2, turn=slot.number // 2)
    nowcasts = [moment for moment in picker.times("T1") if time <= moment <= time + _NOWCASTS_WITHIN]
    day_ahead = sorted(moment for moment in picker.times("T2") if moment >= time)[:1]
    either = [*nowcasts[:1], *day_ahead]
    wanted: dict[Track, list[datetime]] = {
        "T1": nowcasts,
        "T2": day_ahead,
        "T0": either,
        "T3": either,
        "T4": either,
    }
    for track, times in wanted.items():
        picker.pick(track, times)
        picker.pick(track, times[::-1])
    return picker.picked
