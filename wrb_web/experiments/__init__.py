"""The eight experiments and the four gates."""
