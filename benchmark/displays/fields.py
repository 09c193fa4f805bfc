"""Grids as map layers: observed loops, a model's newest run, its successive runs and its members."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.base import digest
from benchmark.contracts.grid import Grid
from benchmark.contracts.objects import FORECAST_KINDS, TIMELESS, SourceObject
from benchmark.contracts.snapshot import NoSuchObject
from benchmark.displays import colours
from benchmark.displays.frames import resample
from benchmark.displays.scene import Frame, Layer
from benchmark.displays.viewing import UrlMaker, Viewing, address_of, handle_of, title_of, units_of

COMPARED_RUNS = 8
_NOT_MEMBERS = ("", "mean", "spread")
_LOOPS = ("precipitation_rate", "reflectivity")
_TRANSPARENT = (*_LOOPS, "precipitation_amount")


@dataclass(frozen=True)
class Field:
    """The grids of one source, variable, window and level. Members that are separate objects stay together."""

    name: str
    items: list[SourceObject]
    forecast: bool

    @property
    def runs(self) -> list[datetime]:
        """Newest first."""
        return sorted({o.issue_time for o in self.items if o.issue_time and self.forecast}, reverse=True)

    def run(self, issued: datetime | None = None) -> list[SourceObject]:
        """By default the newest, or all observations."""
        issued = issued or next(iter(self.runs), None)
        return [item for item in self.items if issued is None or item.issue_time == issued]


def _is_member(viewing: Viewing, item: SourceObject) -> bool:
    return item.part not in _NOT_MEMBERS and viewing.snapshot.card(item.source).kind == "ensemble"


def fields_of(viewing: Viewing) -> dict[str, Field]:
    """By name, radar loops first."""
    found: dict[str, Field] = {}
    series = viewing.series("grid")
    kinds = {source: viewing.snapshot.card(source).kind for source, _ in series}
    for source, variable in sorted(
        series,
        key=lambda s: (
            kinds[s[0]] == "exposure",
            kinds[s[0]] in FORECAST_KINDS,
            s[1] not in _LOOPS,
            kinds[s[0]] != "satellite",
            kinds[s[0]] != "radar",
            s[1] not in colours.SCALES,
        ),
    ):
        for item in sorted(series[source, variable], key=lambda item: item.valid_time):
            part = "" if kinds[source] == "ensemble" and item.part not in _NOT_MEMBERS else item.part
            name = " ".join(filter(None, (source, title_of(variable, item.window_hours), part)))
            found.setdefault(name, Field(name, [], kinds[source] in FORECAST_KINDS)).items.append(item)
    return found


def members_of(viewing: Viewing, field: Field) -> list[str]:
    items = field.run()
    if _is_member(viewing, items[0]):
        return sorted({item.part for item in items}, key=lambda name: (len(name), name))
    if viewing.snapshot.card(items[0].source).kind != "ensemble":
        return []
    return [str(name) for name in viewing.snapshot.grid(items[0]).indexes.get("member", ())]


def times_of(viewing: Viewing, item: SourceObject) -> list[datetime]:
    if item.first_valid_time is None or "time" not in (grid := viewing.snapshot.grid(item)).dims:
        return [item.valid_time]
    return [time.replace(tzinfo=UTC) for time in grid["time"].values.astype("datetime64[us]").tolist()]


def _scale(viewing: Viewing, item: SourceObject) -> colours.ColourScale:
    if item.part != "spread" and (scale := colours.scale_for(item.variable, item.window_hours)):
        return scale
    # From the series' first field, so that all its frames share one scale.
    first = next(
        other
        for other in viewing.snapshot.objects_of(item.source, item.variable)
        if other.kind == "grid"
        and (other.part == item.part or (_is_member(viewing, other) and _is_member(viewing, item)))
    )
    return colours.scale_over(viewing.snapshot.grid(first).values, units_of(item.units))


def field_layer(
    viewing: Viewing,
    field: Field,
    url: UrlMaker,
    on: str,
    *,
    count: int,
    run: datetime | None = None,
    member: str = "",
) -> Layer:
    """`on` is the address of the grid to draw on. Without `member`, an ensemble shows its mean."""
    items, scale = field.run(run), _scale(viewing, field.items[0])
    planes: dict[datetime, list[tuple[SourceObject, int]]] = defaultdict(list)
    apart = _is_member(viewing, items[0])
    for item in items if field.forecast else items[-count:]:
        if not (apart and member) or item.part == member:
            for step, time in enumerate(times_of(viewing, item)):
                planes[time].append((item, step))
    members = members_of(viewing, field)
    frames = []
    for time in sorted(planes) if field.forecast else sorted(planes)[-count:]:
        item, step = planes[time][-1]
        held = len(planes[time]) if apart else len(members)
        mean = f"mean of {held}{f' of {len(members)}' * (held < len(members))} members"
        key = digest([handle_of(o) for o, _ in planes[time]], step, member, on, scale.bounds)[:20]
        query = {"frame": address_of(item), "step": str(step), "member": member, "on": on, "key": key}
        dated = item.available_time and item.available_time != TIMELESS
        frames.append(
            Frame(
                url=url(query),
                key=key,
                valid_time=viewing.shown(viewing.now if time == TIMELESS else time),
                available_time=viewing.shown(item.available_time) if item.available_time and dated else None,
                note=_note(viewing, item, time, mean if members and not member else ""),
            )
        )
    variable = items[0].variable
    fixed = variable == "surface_altitude" or items[0].valid_time == TIMELESS
    return Layer(
        name=field.name,
        scale=scale,
        frames=frames,
        group="Forecasts" if field.forecast else "Exposure" if fixed else "Observed fields",
        depth=2 if variable in _TRANSPARENT else 0,
        timing="fixed" if fixed else "newest",
    )


def _note(viewing: Viewing, item: SourceObject, time: datetime, mean: str) -> str:
    run = item.issue_time
    notes = (
        run and f"run of {viewing.label(run)} +{(time - run).total_seconds() / 3600:g} h",
        mean,
        item.retrospective_only and "retrospective only",
        item.basis == "assumed" and "availability assumed",
        item.revision and f"revision {item.revision}",
        *(flag.replace("_", " ") for flag in item.flags),
    )
    return ", ".join(str(note) for note in notes if note)


def compared(viewing: Viewing, field: Field, across: str, url: UrlMaker, on: str, count: int) -> list[Layer]:
    """A layer for each of the newest `runs`, or each of the `members`, at the newest run's valid times."""
    choices: dict[str, dict[str, Any]]
    if across == "runs":
        choices = {
            f"latest run{f' −{n}' * bool(n)}": {"run": run}
            for n, run in enumerate(field.runs[:COMPARED_RUNS])
        }
    else:
        choices = {f"member {name}": {"member": name} for name in members_of(viewing, field)}
    times = {frame.valid_time for frame in field_layer(viewing, field, url, on, count=count).frames}
    layers = []
    for name, choice in choices.items():
        layer = field_layer(viewing, field, url, on, count=count, **choice)
        frames = [frame for frame in layer.frames if frame.valid_time in times]
        changes = {"name": name, "frames": frames, "timing": "exact", "group": field.name}
        layers += [layer.model_copy(update=changes)] if frames else []
    return layers


def mean_of(values: NDArray[Any], variable: str) -> NDArray[Any]:
    """Over the first axis. A member's gap stays a gap."""
    if variable == "wind_from_direction":
        return np.asarray(np.angle(np.exp(1j * np.radians(values)).mean(axis=0), deg=True) % 360)
    return np.asarray(values.mean(axis=0))


def frame_values(viewing: Viewing, query: Mapping[str, Any]) -> tuple[NDArray[Any], colours.ColourScale]:
    """The field that a frame's URL names, on the scene's grid."""
    item, member = viewing.find(query.get("frame", ""), "grid"), query.get("member", "")
    steps = {str(step): time for step, time in enumerate(times_of(viewing, item))}
    if (time := steps.get(query.get("step", "0"))) is None:
        raise NoSuchObject("there is no such frame")
    items: Sequence[SourceObject] = [item]
    if not member and _is_member(viewing, item):
        items = [
            other
            for other in viewing.snapshot.objects_of(item.source, item.variable)
            if (other.kind, other.issue_time, other.window_hours)
            == ("grid", item.issue_time, item.window_hours)
            and _is_member(viewing, other)
            and time in times_of(viewing, other)
        ]
    target = Grid.of(viewing.snapshot.grid(viewing.find(query.get("on", ""), "grid", oldest_first=True)))
    planes = [_plane(viewing, other, time, member, target) for other in items]
    return planes[0] if len(planes) == 1 else mean_of(np.stack(planes), item.variable), _scale(viewing, item)


def _plane(viewing: Viewing, item: SourceObject, time: datetime, member: str, target: Grid) -> NDArray[Any]:
    field = viewing.snapshot.grid(item)
    if "time" in field.dims:
        field = field.isel(time=times_of(viewing, item).index(time))
    values = field.values
    if "member" in field.dims:
        names = [str(name) for name in field.indexes["member"]]
        if member and member not in names:
            raise NoSuchObject("there is no such member")
        values = values[names.index(member)] if member else mean_of(values, item.variable)
    return resample(values, Grid.of(field), target)
