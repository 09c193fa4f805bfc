"""A conversation over climate data. `data`, `language` and `engine` import no Django."""
