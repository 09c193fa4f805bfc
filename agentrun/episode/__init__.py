"""The one environment that agents and people work in."""
