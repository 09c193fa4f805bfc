"""The record of an episode, and what is read from it."""
