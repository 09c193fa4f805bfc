"""Has a language model rate a run's answers."""
