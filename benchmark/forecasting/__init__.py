"""Frozen, versioned forecast tools, and the events that they forecast."""
