"""Human baselines: forecasters work cases through the same episodes as agents."""
