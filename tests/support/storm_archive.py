"""The public archives on loopback, with SIMULATED storms under the real keys, made as they are asked for.

MRMS comes every 10 minutes and GLM every 15, so both have gaps. `python -m tests.support.storm_archive N` serves
the first N events of conus-1.
"""

import re
import sys
import threading
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

import pandas as pd
import shapely

from benchmark.archives.feeds.iem import PRODUCTS
from benchmark.geography.boundaries import counties_touching
from benchmark.suites.conus.slots import HAZARDS, slots
from tests.support import storm_files
from tests.support.archive_server import Archive

MINUTE = timedelta(minutes=1)
_DAY = timedelta(days=1)


def _times(start, end, minutes):
    return pd.date_range(pd.Timestamp(start).ceil(f"{minutes}min"), end, freq=f"{minutes}min").to_pydatetime()


def _parsed(text, layout):
    return datetime.strptime(text, layout).replace(tzinfo=UTC)


@cache
def _states(box):
    return sorted({county.state for county in counties_touching(shapely.box(*box))})


def _office(box):
    return "".join(chr(65 + abs(round(edge * 10)) % 26) for edge in box[:3])


class StormArchive(Archive):
    """`places` maps times to boxes, and the weather is made over the box of the nearest time."""

    page_keys = 1000

    def __init__(self, places, warned=(), now=lambda: datetime.max.replace(tzinfo=UTC)):
        """`warned` holds each warning's time, box, product and phenomenon. Nothing is served before `now()`."""
        super().__init__()
        self.places, self.warned, self.now = places, warned, now
        self.headers = {"WRB-Simulated": "yes"}
        self._made = lru_cache(64)(self._make)
        self._kept = cache(self._make)  # A netCDF file would have other bytes if it were written again.
        self._sizes = {}
        self._lock = threading.Lock()

    @classmethod
    def of_suite(cls, events):
        """Each slot of the Challenge Set is warned of at its third time."""
        chosen = {slot.times[2 if slot.hazard else 0]: slot for slot in slots(events)}
        warned = [
            (
                time - 30 * MINUTE,
                slot.bbox,
                HAZARDS[slot.hazard].products[0],
                HAZARDS[slot.hazard].phenomena[0],
            )
            for time, slot in chosen.items()
            if slot.hazard
        ]
        return cls({time: slot.bbox for time, slot in chosen.items()}, warned)

    @property
    def environment(self):
        return dict(
            zip(("WRB_BUCKET_URL", "WRB_IEM_URL", "WRB_MTARCHIVE_URL"), self.addresses.values(), strict=True)
        )

    def box_at(self, time):
        return self.places[min(self.places, key=lambda known: abs(known - time))]

    def _keys(self, prefix):
        """With the time at which each is uploaded."""
        if found := re.search(r"PrecipRate_00.00/(\d{8})/", prefix):
            for time in _times(day := _parsed(found[1], "%Y%m%d"), day + _DAY - MINUTE, 10):
                yield f"{prefix}MRMS_PrecipRate_00.00_{time:%Y%m%d-%H%M%S}.grib2.gz", time + 3 * MINUTE
        elif found := re.search(r"goes(\d\d)/(ABI-L2-CMIPC|GLM-L2-LCFA)/(\d+/\d+/\d+)/", prefix):
            product, every = (f"{found[2]}-M6C13", 5) if "ABI" in found[2] else (found[2], 15)
            for time in _times(hour := _parsed(found[3], "%Y/%j/%H"), hour + 59 * MINUTE, every):
                stamps = "_".join(f"{letter}{time:%Y%j%H%M%S}0" for letter in "sec")
                yield (
                    f"{prefix}OR_{product}_G{found[1]}_{stamps}.nc",
                    time + (4 if every == 5 else 1) * MINUTE,
                )
        elif found := re.search(r"hrrr\.(\d{8})/conus/hrrr\.t(\d\d)z", prefix):
            for lead in (24, 36, 48):
                yield f"{prefix}{lead}.grib2", _parsed(found[1] + found[2], "%Y%m%d%H") + (70 + lead) * MINUTE
        elif found := re.search(r"gefs\.(\d{8})/(\d\d)/atmos", prefix):
            for member in ("c00", "p01", "p02"):
                for lead in (24, 36, 48, 72):
                    run = _parsed(found[1] + found[2], "%Y%m%d%H")
                    yield (
                        f"{prefix}ge{member}.t{found[2]}z.pgrb2s.0p25.f{lead:03}",
                        run + (230 + lead // 2) * MINUTE,
                    )

    def listed(self, prefix):
        keys = [(key, uploaded) for key, uploaded in self._keys(prefix) if uploaded <= self.now()]
        if keys and (kind := re.sub(r"\d", "", prefix)) not in self._sizes:
            self._sizes[kind] = len(self.content(keys[0][0]))
        return [(key, self._sizes[kind], f"{uploaded:%FT%T}") for key, uploaded in keys]

    def content(self, path):
        with self._lock:
            made = (self._kept if path.endswith(".nc") else self._made)(path.removesuffix(".idx"))
        return made[path.endswith(".idx")] if isinstance(made, tuple) else made

    def _make(self, path):
        if found := re.search(r"_(\d{8}-\d{6})\.grib2", path):
            return storm_files.mrms(self.box_at(time := _parsed(found[1], "%Y%m%d-%H%M%S")), time)
        if found := re.search(r"OR_(ABI|GLM).*_(G\d\d)_s(\d{13})", path):
            write, time = (
                storm_files.abi if found[1] == "ABI" else storm_files.glm,
                _parsed(found[3], "%Y%j%H%M%S"),
            )
            return write(self.box_at(time), time, found[2])
        if found := re.search(r"\.(\d{8})/.*?(?:ge.(\d\d))?\.t(\d\d)z.*f(\d+)", path):
            run = _parsed(found[1] + found[3], "%Y%m%d%H")
            return storm_files.model(self.box_at(run), run, int(found[4]), found[2] and int(found[2]))
        return None

    def reports(self, query):
        start, end = (datetime.fromisoformat(query[edge]) for edge in ("sts", "ets"))
        box, last = self.box_at(start + (end - start) / 2), min(end, self.now() - 5 * MINUTE)
        times = [time - 7 * MINUTE for time in _times(start + 7 * MINUTE, last + 7 * MINUTE, 60)]
        return storm_files.reports(box, times if query["network"] == f"{_states(box)[0]}_ASOS" else ())

    def sites(self, network):
        boxes = {box for box in self.places.values() if network == f"{_states(box)[0]}_ASOS"}
        return [(x, y, _office(box)) for box in boxes for _, x, y in storm_files.airports(box)]

    def texts(self, product, start, end):
        assert product in PRODUCTS
        start, end = datetime.fromisoformat(start), datetime.fromisoformat(end)
        if product == "AFD":
            return [
                storm_files.text(product, _office(self.box_at(time)), time)
                for time in _times(start, end, 360)
            ]
        return [
            storm_files.text(product, _office(box), time, f"{_states(box)[0]}Z001", phenomenon)
            for time, box, issued_as, phenomenon in self.warned
            if issued_as == product
        ]


if __name__ == "__main__":
    for name, value in StormArchive.of_suite(int(sys.argv[1])).environment.items():
        print(f"export {name}='{value}'", flush=True)
    threading.Event().wait()
