"""T4 in protocol 2, which accounts for every sentence of a message."""
