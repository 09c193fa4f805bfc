"""conus-1: real US events with every kind of source, as a recipe over the public archives."""
