from django.dispatch import Signal

cube_changed = Signal()
"""Sent with `cube` before an ingest commits. A receiver may return a note for whoever ingested."""
