"""T1: the next two hours."""
