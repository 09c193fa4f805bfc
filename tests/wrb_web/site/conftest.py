import pytest
from django.db.backends.base.base import BaseDatabaseWrapper


@pytest.fixture
def kept_connection(db, monkeypatch):
    """For requests through the real handlers, which would close the test's connection."""
    monkeypatch.setattr(BaseDatabaseWrapper, "close_if_unusable_or_obsolete", lambda self: None)
