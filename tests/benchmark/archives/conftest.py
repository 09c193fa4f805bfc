import gzip
from datetime import timedelta

import eccodes
import numpy as np
import pytest

from benchmark.archives import client
from tests.support.archive_server import Archive
from tests.support.radar import minute, mrms_message


@pytest.fixture
def archive(settings, monkeypatch):
    served = Archive()
    settings.WRB_ARCHIVE_URLS = served.addresses
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)
    yield served
    served.close()


@pytest.fixture
def frames(archive):
    """Generated MRMS frames of 2021-05-01 at 12:00, :02, :04, :08 and :10, each uploaded 150 s later."""
    keys = []
    for number in (0, 2, 4, 8, 10):
        time = minute(number).replace(year=2021)
        handle = eccodes.codes_new_from_message(mrms_message(np.arange(400).reshape(20, 20) + number))
        for key, value in {"year": 2021, "minute": number}.items():
            eccodes.codes_set(handle, key, value)
        name = f"MRMS_PrecipRate_00.00_{time:%Y%m%d-%H%M%S}.grib2.gz"
        keys.append(f"noaa-mrms-pds/CONUS/PrecipRate_00.00/20210501/{name}")
        uploaded = f"{time + timedelta(seconds=150):%Y-%m-%dT%H:%M:%S}"
        archive.put(keys[-1], gzip.compress(eccodes.codes_get_message(handle), mtime=0), uploaded)
        eccodes.codes_release(handle)
    return keys
