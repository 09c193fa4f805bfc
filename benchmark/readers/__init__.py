"""Files to readings. `registry.read` is the way in; each module in `formats` reads one format."""
