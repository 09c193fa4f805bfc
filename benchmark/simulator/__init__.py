"""Simulated weather, written as ordinary files for ordinary ingest."""
