"""What the readers of station data share."""
