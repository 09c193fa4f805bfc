"""E1 to E8 as they are played on a suite. Each module has a `DESIGN`, made from its namesake in `designs`."""
