"""Trains the controller, keeps its fits, and hands agents what they need."""
