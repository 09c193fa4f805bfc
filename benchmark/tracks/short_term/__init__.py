"""T2: one to three days ahead."""
