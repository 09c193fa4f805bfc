"""HRRR and GEFS: the near-surface fields of each run, by byte range."""

import re
from datetime import datetime, timedelta

from benchmark.archives.plan import Plan, Wanted, floor, steps
from benchmark.readers.models import GEFS_V12, HRRR_V3, HRRR_V4

HRRR_LEADS = (1, 3, 6, 12, 18, 24, 36, 48)
GEFS_LEADS = tuple(range(6, 73, 6))
"""Each of these holds a whole 6 h bucket of rain; the steps between overlap them."""
FIELDS = re.compile(
    r":(REFC:entire atmosphere|(GUST|APCP):surface|(TMP|DPT|TMAX|TMIN):2 m above ground"
    r"|[UV]GRD:10 m above ground|(MSLMA|PRMSL):mean sea level)"
)
_HOUR = timedelta(hours=1)


def _runs(plan: Plan, cycle: timedelta, lag: timedelta) -> list[datetime]:
    """From the newest run that was complete when the period began."""
    runs = steps(plan.request.start - lag, plan.request.end, cycle)
    every = plan.request.every
    return [run for run in runs if not every or floor(run, every) == run]


def _take(plan: Plan, what: str, bucket: str, prefix: str, names: list[str], run: datetime) -> None:
    with plan.looking_for(what):
        listed = {entry.name: entry for entry in plan.client.listing(bucket, prefix)}
        plan.wanted += [Wanted(f"{run:%Y%m%d}.{n}", listed[n], FIELDS) for n in names if n in listed]
        missing = [name for name in names if name not in listed]
        if missing:
            plan.gaps.append(f"{what}: missing {'altogether' if missing == names else ', '.join(missing)}")


def plan_hrrr(plan: Plan) -> None:
    for run in _runs(plan, _HOUR, 2 * _HOUR):
        reach = 18 if run.hour % 6 or run < HRRR_V3 else 48 if run >= HRRR_V4 else 36
        stem = f"hrrr.t{run:%H}z.wrfsfcf"
        if names := [f"{stem}{lead:02}.grib2" for lead in plan.request.leads or HRRR_LEADS if lead <= reach]:
            what = f"HRRR run of {run:%Y-%m-%d %H} UTC"
            _take(plan, what, "noaa-hrrr-bdp-pds", f"hrrr.{run:%Y%m%d}/conus/{stem}", names, run)


def plan_gefs(plan: Plan) -> None:
    for run in _runs(plan, 6 * _HOUR, 6 * _HOUR):
        folder, ending, size = (
            ("atmos/pgrb2sp25", "pgrb2s.0p25.f{:03}", 31)
            if run >= GEFS_V12
            else ("pgrb2a", "pgrb2af{:02}", 21)
        )
        names = [
            f"ge{'p' if member else 'c'}{member:02}.t{run:%H}z.{ending.format(lead)}"
            for member in range(min(size, plan.request.members or size))
            for lead in plan.request.leads or GEFS_LEADS
        ]
        what = f"GEFS run of {run:%Y-%m-%d %H} UTC"
        _take(plan, what, "noaa-gefs-pds", f"gefs.{run:%Y%m%d/%H}/{folder}/", names, run)
