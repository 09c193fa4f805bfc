"""Trains the controller, and keeps its fits."""
