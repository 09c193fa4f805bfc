"""T3: what to do about threats."""
