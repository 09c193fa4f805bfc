import pytest

from benchmark.contracts.errors import Refusal
from wrb_web.launcher.addresses import database_settings


def test_a_database_url_is_unquoted(tmp_path):
    found = database_settings(tmp_path, "postgresql://lab:p%40ss@localhost:6543/bench?sslmode=require")
    assert [found[key] for key in ("USER", "PASSWORD", "PORT", "NAME")] == ["lab", "p@ss", "6543", "bench"]
    assert found["OPTIONS"]["sslmode"] == "require"


@pytest.mark.parametrize(
    "url", ["mysql://localhost/x", "postgresql://localhost", "postgresql://localhost:x/y"]
)
def test_a_wrong_database_url_is_refused(tmp_path, url):
    with pytest.raises(Refusal, match="WRB_DATABASE_URL"):
        database_settings(tmp_path, url)
