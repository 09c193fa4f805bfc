"""What people add: labels, agreement and baselines."""
