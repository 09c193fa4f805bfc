"""Protocol versions, families with their splits, tasks and task sets."""
