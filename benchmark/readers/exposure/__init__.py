"""What the readers of exposure layers share."""
