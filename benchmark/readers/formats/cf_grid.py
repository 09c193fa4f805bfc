"""Radar, model and terrain grids, and series at places, in CF netCDF."""

from benchmark.readers.cf_fields import read_dataset as read
from benchmark.readers.netcdf import is_netcdf as recognises

__all__ = ["read", "recognises"]

NAME = "CF netCDF"
ORDER = 80
