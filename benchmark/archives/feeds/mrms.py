"""MRMS: NOAA's bucket from version 12 on, and Iowa State's archive before. Keys are listed, never built."""

import re
from datetime import UTC, datetime, timedelta

from benchmark.archives.client import Entry
from benchmark.archives.plan import Plan, steps

_V12 = datetime(2020, 10, 14, tzinfo=UTC)
_DAY, _HOUR, _TWO_MINUTES = timedelta(days=1), timedelta(hours=1), timedelta(minutes=2)
_GAUGE_CORRECTED = "GaugeCorr_QPE_01H_00.00"
"""The hourly total until version 12. Around that change, both products are looked for."""
_PRODUCTS = {
    "mrms": (("PrecipRate_00.00",), _TWO_MINUTES),
    "mrms-reflectivity": (("MergedReflectivityQCComposite_00.50",), _TWO_MINUTES),
    "mrms-qpe": (("MultiSensor_QPE_01H_Pass1_00.00", "MultiSensor_QPE_01H_Pass2_00.00"), _HOUR),
}


def plan_mrms(plan: Plan) -> None:
    products, cadence = _PRODUCTS[plan.request.source]
    start, end = plan.request.start, plan.request.end
    if plan.request.source == "mrms-qpe":
        products = (*(_GAUGE_CORRECTED,) * (start < _V12 + _DAY), *products * (end >= _V12 - _DAY))
    for product in products:
        found: dict[str, Entry] = {}
        name = re.compile(rf"(?:MRMS_)?{re.escape(product)}_(\d{{8}}-\d{{6}})\.grib2(?:\.gz)?")
        for day in steps(plan.request.start, plan.request.end, _DAY):
            if day <= _V12:
                with plan.looking_for(f"{product} of {day:%Y-%m-%d} at Iowa State"):
                    folder = f"{day:%Y/%m/%d}/mrms/ncep/{product.rpartition('_')[0]}"
                    entries = plan.client.index_page(f"{plan.client.base('mtarchive')}/{folder}/")
                    found |= {stamp[1]: entry for entry in entries if (stamp := name.fullmatch(entry.name))}
            if day >= _V12:
                with plan.looking_for(f"{product} of {day:%Y-%m-%d}"):
                    entries = plan.client.listing("noaa-mrms-pds", f"CONUS/{product}/{day:%Y%m%d}/")
                    found |= {stamp[1]: entry for entry in entries if (stamp := name.fullmatch(entry.name))}
        dated = ((datetime.strptime(f"{stamp}Z", "%Y%m%d-%H%M%S%z"), entry) for stamp, entry in found.items())
        plan.take_series(product, dated, cadence)
