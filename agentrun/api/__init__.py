"""The episode API for outside agents."""
