import pytest

from benchmark.archives import client
from tests.support.archive_server import Archive
from tests.support.radar import serve_mrms_frames


@pytest.fixture
def archive(settings, monkeypatch):
    served = Archive()
    settings.WRB_ARCHIVE_URLS = served.addresses
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)
    yield served
    served.close()


@pytest.fixture
def frames(archive):
    return serve_mrms_frames(archive)
