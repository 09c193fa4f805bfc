"""real-1: real radar, gauges and station forecasts, from their producers' own files."""
