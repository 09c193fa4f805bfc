"""Holds today's code to what the release promised. `make check-release` runs it."""
