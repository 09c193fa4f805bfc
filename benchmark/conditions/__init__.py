"""Protocol 2's hidden conditions: faults, look-alikes, prices, status bulletins and notices."""
