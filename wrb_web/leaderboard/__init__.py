"""Published versions, submissions and the Frontier."""
