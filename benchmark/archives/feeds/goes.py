"""GOES infrared imagery and lightning, from whichever satellite then stood over the box."""

import re
from datetime import UTC, datetime, timedelta

from benchmark.archives.client import Entry
from benchmark.archives.plan import Plan, steps

_EAST_IS_19 = datetime(2025, 4, 7, 15, tzinfo=UTC)
_WEST_IS_17, _WEST_IS_18 = datetime(2019, 2, 12, tzinfo=UTC), datetime(2023, 1, 4, 18, tzinfo=UTC)
# GOES-West's sector over the US ends near here.
_WEST_SEES_TO = -110
_PRODUCTS = {
    "goes": ("ABI-L2-CMIPC", r"OR_ABI-L2-CMIPC-M\dC13", timedelta(minutes=5)),
    "glm": ("GLM-L2-LCFA", "OR_GLM-L2-LCFA", timedelta(seconds=20)),
}


def satellite(time: datetime, east: float) -> int:
    if east <= _WEST_SEES_TO and time >= _WEST_IS_17:
        return 18 if time >= _WEST_IS_18 else 17
    return 19 if time >= _EAST_IS_19 else 16


def plan_goes(plan: Plan) -> None:
    product, pattern, cadence = _PRODUCTS[plan.request.source]
    name = re.compile(rf"{pattern}_G\d\d_s(\d{{13}})\d_e\d+_c\d+\.nc")
    found: list[tuple[datetime, Entry]] = []
    for hour in steps(plan.request.start, plan.request.end, timedelta(hours=1)):
        with plan.looking_for(f"{product} of {hour:%Y-%m-%d %H} UTC"):
            bucket = f"noaa-goes{satellite(hour, plan.request.box.east)}"
            for entry in plan.client.listing(bucket, f"{product}/{hour:%Y/%j/%H}/"):
                if stamp := name.fullmatch(entry.name):
                    found.append((datetime.strptime(f"{stamp[1]}Z", "%Y%j%H%M%S%z"), entry))
    plan.take_series(product, found, cadence)
