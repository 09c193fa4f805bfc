"""Seeded, pure transformations of a snapshot into a twin: the same weather and question, one thing changed."""

from benchmark.faults.injection import Injected, catalogue, inject, parse_fault

__all__ = ["Injected", "catalogue", "inject", "parse_fault"]
