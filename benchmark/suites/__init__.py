"""Suites: named, frozen task sets that every installation builds alike."""
