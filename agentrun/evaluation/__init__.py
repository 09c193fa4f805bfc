"""An agent on a set of tasks, to scored items. The server and `agentrun.evaluate` both play and score here."""
