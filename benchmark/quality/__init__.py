"""Checks of evidence that need no truth."""
