"""What the weather service had published, worked out from the products that a snapshot shows."""
