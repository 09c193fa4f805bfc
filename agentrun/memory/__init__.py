"""What an agent keeps between episodes, under the same time rule as evidence."""
