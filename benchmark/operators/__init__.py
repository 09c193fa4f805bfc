"""Climate statistics as plain functions. `calls.run` is the one entry that the analyst and episodes share."""
