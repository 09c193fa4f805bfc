"""T4: telling an audience about threats."""
