"""What the readers of NWS text and of storm reports share."""
