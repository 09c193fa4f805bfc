"""HRRR and GEFS: the near-surface fields of each run, by byte range."""

import re
from datetime import UTC, datetime, timedelta

from benchmark.archives.plan import Plan, Wanted, floor, steps
from benchmark.archives.request import Request
from benchmark.readers.models import GEFS_V12, HRRR_V3, HRRR_V4

HRRR_LEADS = (1, 3, 6, 12, 18, 24, 36, 48)
GEFS_LEADS = tuple(range(6, 73, 6))
"""Each of these holds a whole 6 h bucket of rain; the steps between overlap them."""
FIELDS = re.compile(
    r":(REFC:entire atmosphere|(GUST|APCP):surface|(TMP|DPT|TMAX|TMIN):2 m above ground"
    r"|[UV]GRD:10 m above ground|(MSLMA|PRMSL):mean sea level)"
)
STATION_FIELDS = re.compile(r":(TMP:2 m above ground|[UV]GRD:10 m above ground)")
_HOUR = timedelta(hours=1)
_GEFS_LAYOUTS = {
    GEFS_V12: ("atmos/pgrb2sp25/", "pgrb2s.0p25.f{:03}", 31),
    datetime(2018, 7, 27, tzinfo=UTC): ("pgrb2a/", "pgrb2af{:02}", 21),
    datetime.min.replace(tzinfo=UTC): ("", "pgrb2af{:03}", 21),
}
"""From each time on: the folder, the end of a file's name, and the members."""


def runs_of(request: Request) -> list[datetime]:
    """From the newest run that was complete when the period began."""
    cycle, lag = (_HOUR, 2 * _HOUR) if request.source == "hrrr" else (6 * _HOUR, 6 * _HOUR)
    runs = steps(request.start - lag, request.end, cycle)
    return [run for run in runs if not request.every or floor(run, request.every) == run]


def names_of(request: Request, run: datetime) -> list[str]:
    """The files that are wanted of one run."""
    if request.source == "hrrr":
        reach = 18 if run.hour % 6 or run < HRRR_V3 else 48 if run >= HRRR_V4 else 36
        return [
            f"hrrr.t{run:%H}z.wrfsfcf{lead:02}.grib2" for lead in request.leads or HRRR_LEADS if lead <= reach
        ]
    _, ending, size = _gefs_layout(run)
    return [
        f"ge{'p' if member else 'c'}{member:02}.t{run:%H}z.{ending.format(lead)}"
        for member in range(min(size, request.members or size))
        for lead in request.leads or GEFS_LEADS
    ]


def _gefs_layout(run: datetime) -> tuple[str, str, int]:
    return next(layout for since, layout in _GEFS_LAYOUTS.items() if run >= since)


def _take(plan: Plan, what: str, bucket: str, prefix: str, names: list[str], run: datetime) -> None:
    with plan.looking_for(what):
        listed = {entry.name: entry for entry in plan.client.listing(bucket, prefix)}
        fields = STATION_FIELDS if plan.request.for_stations else FIELDS
        plan.wanted += [Wanted(f"{run:%Y%m%d}.{n}", listed[n], fields) for n in names if n in listed]
        missing = [name for name in names if name not in listed]
        if missing:
            plan.gaps.append(f"{what}: missing {'altogether' if missing == names else ', '.join(missing)}")


def plan_hrrr(plan: Plan) -> None:
    for run in runs_of(plan.request):
        if names := names_of(plan.request, run):
            prefix = f"hrrr.{run:%Y%m%d}/conus/hrrr.t{run:%H}z.wrfsfcf"
            _take(plan, f"HRRR run of {run:%Y-%m-%d %H} UTC", "noaa-hrrr-bdp-pds", prefix, names, run)


def plan_gefs(plan: Plan) -> None:
    for run in runs_of(plan.request):
        prefix, names = f"gefs.{run:%Y%m%d/%H}/{_gefs_layout(run)[0]}", names_of(plan.request, run)
        _take(plan, f"GEFS run of {run:%Y-%m-%d %H} UTC", "noaa-gefs-pds", prefix, names, run)
