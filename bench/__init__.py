"""Benchmarks, each beside its peer. `python -m bench [NAME...]` runs them."""
