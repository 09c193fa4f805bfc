"""US counties and states, from the boundaries that the project ships."""
