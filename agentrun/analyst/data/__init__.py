"""Files and cubes as series of one variable at one place."""
