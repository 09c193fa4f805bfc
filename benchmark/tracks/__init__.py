"""The task contracts of the five tracks."""
