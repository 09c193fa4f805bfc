"""The reference agent, and the parts that its baselines are composed from."""
