"""The arms and conditions that the analysis refers to."""

AUTONOMOUS, FROZEN = "Autonomous", "Frozen"
GOVERNED, EVOLVING = "Governed, simulated expert", "evolving-memory"
APPROVED, UNAPPROVED = "Slow policy, simulated approval", "Slow policy, kept"
UNGUARDED, NO_ROLLBACK = "Poisoned, no quarantine", "No rollback"
STREAM, SCRIPTED = "stream", "scripted troubles"
SLOW_POLICY = {"forgetting": 0.02, "stale_days": 200}
"""At the small size no search improves on the default policy, which would leave an expert nothing to approve."""
