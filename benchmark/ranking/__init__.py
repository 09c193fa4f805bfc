"""From stored sums to metrics, scores and ranks."""
