"""T0: reading the evidence rightly."""
