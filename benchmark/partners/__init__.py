"""Cubes that only named groups may see, with a log of who saw them."""
