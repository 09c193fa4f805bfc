"""Stored runs and episodes, and the jobs that play and score them."""
