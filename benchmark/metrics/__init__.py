"""Verification metrics, kept as sums that are pooled over cases before any ratio is taken."""
